"""One set of cameras, written as each tool would.

These follow the tools' conventions on their own, with SciPy's rotations and none of the readers'.
Each takes a folder and a dict of photo path -> Camera, whose lenses are OPENCV ones.
"""

import json
import zipfile

import numpy as np
import pycolmap
from scipy.spatial.transform import Rotation

GL = np.diag([1.0, -1.0, -1.0])


def words(*values, separator=" "):
    return separator.join(repr(float(number)) for value in values for number in np.ravel(value))


def tags(**values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def only_lens(cameras):
    """Width, height, fx, fy, cx, cy, k1, k2, p1, p2."""
    (lens,) = {camera.lens for camera in cameras.values()}
    return lens.width, lens.height, *lens.params


def quaternion(camera):
    return Rotation.from_matrix(camera.rotation).as_quat(scalar_first=True)


def to_world(camera, axes=None):
    matrix = np.eye(4)
    matrix[:3, :3] = camera.rotation.T if axes is None else camera.rotation.T @ axes
    matrix[:3, 3] = camera.centre
    return matrix


def colmap_model(cameras, points=()):
    model = pycolmap.Reconstruction()
    for number, (name, camera) in enumerate(cameras.items(), start=1):
        lens = camera.lens.to_colmap()
        lens.camera_id = 2 * number
        model.add_camera_with_trivial_rig(lens)
        image = pycolmap.Image(
            name.removeprefix("images/"), np.ones((number % 4, 2)), lens.camera_id, 3 * number
        )
        pose = pycolmap.Rigid3d(np.column_stack([camera.rotation, camera.translation]))
        model.add_image_with_trivial_frame(image, pose)
    for point in points:
        model.add_point3D(point, pycolmap.Track(), np.array([9, 99, 199], np.uint8))
    return model


def colmap_text(folder, cameras, place="sparse/0", points=()):
    (folder / place).mkdir(parents=True, exist_ok=True)
    colmap_model(cameras, points).write_text(folder / place)


def colmap_binary(folder, cameras, place="sparse/0", points=()):
    (folder / place).mkdir(parents=True, exist_ok=True)
    colmap_model(cameras, points).write_binary(folder / place)


def metashape_chunk(cameras, chunk_to_world=None, reference=""):
    w, h, fx, fy, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    terms = tags(f=fy, b1=fx - fy, cx=cx - w / 2, cy=cy - h / 2, k1=k1, k2=k2, p1=p2, p2=p1)
    matrix = np.eye(4) if chunk_to_world is None else chunk_to_world
    scale = np.cbrt(np.linalg.det(matrix))
    groups = {}
    for name, camera in cameras.items():
        *_, group, label = name.rpartition(".")[0].split("/")
        pose = np.linalg.solve(matrix, to_world(camera)) @ np.diag([scale, scale, scale, 1])
        groups.setdefault(group, []).append(
            f'<camera label="{label}" sensor_id="7">{tags(transform=words(pose))}</camera>'
        )
    listed = "".join(f'<group label="{key}">{"".join(xml)}</group>' for key, xml in groups.items())
    transform = tags(
        rotation=words(matrix[:3, :3] / scale), translation=words(matrix[:3, 3]), scale=scale
    )
    return (
        f'<chunk><sensors><sensor id="7" type="frame"><resolution width="{w}" height="{h}"/>'
        f'<calibration class="initial">{tags(f=1)}</calibration>'
        f'<calibration class="adjusted">{terms}</calibration></sensor></sensors>'
        f"{tags(cameras=listed, transform=transform, reference=reference)}</chunk>"
    )


def metashape(folder, cameras, *chunks):
    turned = np.eye(4)
    turned[:3] = np.column_stack([0.3 * Rotation.from_rotvec([1, 2, 3]).as_matrix(), [4, 5, 6]])
    chunks = chunks or [metashape_chunk(cameras, turned)]
    write(folder / "scan.xml", f'<document version="2.0.0">{"".join(chunks)}</document>')


def blocks_exchange(folder, cameras, crs="", centres=None, points=()):
    w, h, fx, fy, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    photos = ""
    for number, (name, camera) in enumerate(cameras.items()):
        stored = GL @ camera.rotation
        rotation = tags(**{f"M_{i}{j}": stored[i, j] for i in range(3) for j in range(3)})
        if number % 2:
            omega, phi, kappa = Rotation.from_matrix(stored.T).as_euler("XYZ", degrees=True)
            rotation = tags(Omega=omega, Phi=phi, Kappa=kappa)
        x, y, z = camera.centre if centres is None else centres[number]
        pose = tags(Rotation=rotation, Center=tags(x=x, y=y, z=z))
        photos += tags(Photo=tags(ImagePath="D:\\扫描\\" + name.replace("/", "\\"), Pose=pose))
    group = tags(
        ImageDimensions=tags(Width=w, Height=h),
        FocalLength=fx * 13.2 / max(w, h),
        SensorSize=13.2,
        CameraOrientation="XRightYUp",
        PrincipalPoint=tags(x=cx - 0.5, y=cy - 0.5),
        Distortion=tags(K1=k1, K2=k2, P1=p2, P2=p1),
        AspectRatio=fy / fx,
    )
    ties = "".join(tags(TiePoint=tags(Position=tags(x=x, y=y, z=z))) for x, y, z in points)
    document = tags(
        SpatialReferenceSystems=tags(SRS=tags(Id=3, Definition=crs)),
        Block=tags(SRSId=3, Photogroups=tags(Photogroup=group + photos), TiePoints=ties),
    )
    write(folder / "block.xml", tags(BlocksExchange=document))


def blocks_exchange_zipped(folder, cameras):
    blocks_exchange(folder, cameras)
    with zipfile.ZipFile(folder / "block.xmlz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "block.xml", "block.xml")
    (folder / "block.xml").unlink()


def reality_xmp(folder, cameras):
    w, h, fx, fy, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    for name, camera in cameras.items():
        write(
            (folder / name).with_suffix(".xmp"),
            '<x:xmpmeta xmlns:x="adobe:ns:meta/"><Description '
            'xmlns:xcr="http://www.capturingreality.com/ns/xcr/1.1#" '
            'xcr:DistortionModel="brown3t2" '
            f'xcr:FocalLength35mm="{fx * 36 / w}" xcr:AspectRatio="{fy / fx}" '
            f'xcr:PrincipalPointU="{cx / w - 0.5}" xcr:PrincipalPointV="{(cy - h / 2) / w}" '
            f'xcr:Position="{words(camera.centre)}">'
            + tags(**{"xcr:Rotation": words(camera.rotation)})
            + tags(**{"xcr:DistortionCoeficients": words(k1, k2, 0, 0, p2, p1)})
            + "</Description></x:xmpmeta>",
        )


def reality_csv(folder, cameras):
    w, h, f, _, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    rows = ["#name,x,y,alt,heading,pitch,roll,f,px,py,k1,k2,k3,k4,t1,t2"]
    for name, camera in cameras.items():
        angles = Rotation.from_matrix(camera.rotation.T @ GL).as_euler("ZXY", degrees=True)
        lens = (f * 36 / w, cx / w - 0.5, (cy - h / 2) / w, k1, k2, 0, 0, p2, p1)
        numbers = words(camera.centre, angles * (-1, 1, 1), lens, separator=",")
        rows.append(f"{name.rpartition('/')[2]},{numbers}")
    write(folder / "registration.csv", "\n".join(rows) + "\n")


def meshroom(folder, cameras, version=(1, 2, 11)):
    w, h, fx, fy, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    lens = {"intrinsicId": "5", "width": str(w), "height": str(h), "sensorWidth": "6.4"}
    lens |= (
        {"type": "pinhole", "distortionType": "brown"} if version > (1, 2, 7) else {"type": "brown"}
    )
    lens["distortionParams"] = words(k1, k2, 0, p1, p2).split()
    lens["principalPoint"] = words(
        [cx, cy] if version < (1, 2, 1) else [cx - w / 2, cy - h / 2]
    ).split()
    if version < (1, 2, 2):
        lens["pxFocalLength"] = words(fx, fy).split()
    else:
        lens["focalLength"] = words((fx if version < (1, 2, 11) else fy) * 6.4 / w)
        lens["pixelRatio"] = words(fx / fy if version < (1, 2, 5) else fy / fx)
    scene = {"version": [*map(str, version)], "views": [], "intrinsics": [lens], "poses": []}
    for number, (name, camera) in enumerate(cameras.items()):
        pose = {
            "rotation": words(camera.rotation.T).split(),
            "center": words(camera.centre).split(),
        }
        scene["views"].append({"poseId": str(number), "intrinsicId": "5", "path": f"/mnt/a/{name}"})
        scene["poses"].append({"poseId": str(number), "pose": {"transform": pose}})
    write(folder / "MeshroomCache/StructureFromMotion/d437/cameras.sfm", json.dumps(scene))


def transforms_json(folder, cameras):
    keys = ("w", "h", "fl_x", "fl_y", "cx", "cy", "k1", "k2", "p1", "p2")
    frames = [
        {"file_path": f"./{name.rpartition('.')[0]}", "transform_matrix": to_world(c, GL).tolist()}
        for name, c in cameras.items()
    ]
    scene = dict(zip(keys, only_lens(cameras), strict=True), frames=frames)
    write(folder / "transforms.json", json.dumps(scene))


def opensfm(folder, cameras):
    w, h, fx, fy, cx, cy, k1, k2, p1, p2 = only_lens(cameras)
    lens = {
        "projection_type": "brown",
        "width": w,
        "height": h,
        "focal_x": fx / w,
        "focal_y": fy / w,
    }
    lens |= {"c_x": cx / w - 0.5, "c_y": (cy - h / 2) / w, "k1": k1, "k2": k2, "p1": p1, "p2": p2}
    shots = {
        name.removeprefix("images/"): {
            "camera": "v2",
            "rotation": Rotation.from_matrix(camera.rotation).as_rotvec().tolist(),
            "translation": camera.translation.tolist(),
        }
        for name, camera in cameras.items()
    }
    text = json.dumps([{"cameras": {"v2": lens}, "shots": shots}])
    write(folder / "opensfm/reconstruction.json", text)


def track_lines(cameras, points, y_sign):
    """Each point, with its sightings from the middle of each photo that shows it."""
    lines = []
    for point in points:
        sightings = []
        for number, camera in enumerate(cameras.values()):
            middle = np.array([camera.lens.width, camera.lens.height]) / 2
            pixel = camera.project(point[None])[0][0] - middle
            if (abs(pixel) < middle).all():
                sightings.append(f"{number} 0 {words(pixel * (1, y_sign))}")
        lines.append(f"{words(point)} 9 99 199 {len(sightings)} {' '.join(sightings)}")
    return lines


def bundler(folder, cameras, points=()):
    _, _, f, _, _, _, k1, k2, _, _ = only_lens(cameras)
    rows = [words(f, k1, k2, GL @ c.rotation, GL @ c.translation) for c in cameras.values()]
    lines = ["# Bundle file v0.3", f"{len(rows)} {len(points)}", *rows]
    write(folder / "bundle/bundle.out", "\n".join(lines + track_lines(cameras, points, -1)))
    write(folder / "list.txt", "".join(f"./{name} 0 {f}\n" for name in cameras))


def nvm(folder, cameras, points=()):
    f = only_lens(cameras)[2]
    rows = [f"{name}\t{words(f, quaternion(c), c.centre)} 0 0" for name, c in cameras.items()]
    lines = ["NVM_V3", "", len(rows), *rows, "", len(points), *track_lines(cameras, points, 1), 0]
    write(folder / "model.nvm", "\n".join(map(str, lines)))


def matrix_files(folder, cameras):
    for name, camera in cameras.items():
        matrix = -7 * camera.lens.matrix @ np.column_stack([camera.rotation, camera.translation])
        path = folder / name.replace("images/", "txt/")
        write(path.with_suffix(".txt"), "\n".join(["CONTOUR", *map(words, matrix)]))


def middlebury(folder, cameras):
    rows = [
        f"{name} {words(c.lens.matrix, c.rotation, c.translation)}" for name, c in cameras.items()
    ]
    write(folder / "vase_par.txt", "\n".join([str(len(rows)), *rows]))
