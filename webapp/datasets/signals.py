"""Where the apps above this one hook into an upload."""

from django.dispatch import Signal

# Sent with `delivery`, in the transaction that ends its sorting. Its captures may still be unread.
delivered = Signal()
