"""The first offload of a process, with nothing to do."""


def nothing():
    pass


def main(host):
    host.offload(nothing)
    print(host.time())
