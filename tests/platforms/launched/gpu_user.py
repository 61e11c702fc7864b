"""Makes the calling process look like a GPU user, in the made-up KFD folder that KFD_LIST names."""
import os
import signal


def use_gpu(*_):
    """Lists this process with one queue, and waits to be ended. The arguments are a launcher's."""
    os.makedirs(f"{os.environ['KFD_LIST']}/{os.getpid()}/queues/0")
    signal.pause()


if __name__ == "__main__":
    use_gpu()
