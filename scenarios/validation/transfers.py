"""The time of one transfer to or from a buffer that stays on the card."""

import numpy as np

from simphi import array


def main(host, size=1024, direction="in_", queued=False):
    data = array(size, np.uint8)
    host.transfer(in_=data, free_if=False)
    start = host.time()
    host.transfer(
        **{direction: data}, alloc_if=False, free_if=False, signal="copy" if queued else None
    )
    if queued:
        host.wait("copy")
    print(host.time() - start)
    host.transfer(nocopy=data, free_if=True)
