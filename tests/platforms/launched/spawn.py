"""Starts two ranks with multiprocessing, by the method that is named, or with "torch"."""
import multiprocessing
import sys

from gpu_user import use_gpu

if __name__ == "__main__":
    if sys.argv[1] == "torch":
        import torch.multiprocessing
        torch.multiprocessing.spawn(use_gpu, nprocs=2)
    else:
        for _ in range(2):
            multiprocessing.get_context(sys.argv[1]).Process(target=use_gpu).start()
