"""Work that a web process does once, so that no reader waits for it."""

import gc

from django.urls import reverse


def warm_up() -> None:
    reverse("front")  # imports every view
    gc.collect()
    gc.freeze()  # otherwise each full collection walks every loaded module, which pauses a page for 100 ms
