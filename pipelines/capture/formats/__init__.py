"""One reader for each camera format. `pipelines.capture.camera_files` chooses among them.

Each has `read(files, others) -> list[Solve]`, where `files` make up one export and `others` are
all the files of the capture. Each converts its tool's conventions to ours, once.
"""
