"""Where the apps above this one hook into a worker's life."""

from django.dispatch import Signal

# Sent in a new child process, with `lane`: the time to import what its tasks will need.
child_started = Signal()
# Sent about once an hour in every server and worker, since each host has its own cache:
# the time to remove what nobody needs any more.
tidying_due = Signal()
