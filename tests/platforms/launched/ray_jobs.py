"""Starts a Ray cluster with two jobs of two actors each. An actor's class is named after its job.

The first job gets the workers that Ray started in advance, whose environment names no job.
"""
import os
import signal
import subprocess
import sys

import ray

from gpu_user import use_gpu

if len(sys.argv) == 1:
    name = "First"
    address = ray.init(num_cpus=2, include_dashboard=False, object_store_memory=80 << 20,
                       _node_ip_address="127.0.0.1", _temp_dir=os.environ["RAY_FOLDER"]
                       ).address_info["address"]
else:
    name = "Second"
    ray.init(address=sys.argv[1], _node_ip_address="127.0.0.1")

actor_class = ray.remote(type(name, (), {"run": use_gpu, "ready": lambda self: None}))
actors = [actor_class.remote() for _ in range(2)]
ray.get([actor.ready.remote() for actor in actors])
runs = [actor.run.remote() for actor in actors]
if name == "First":
    subprocess.run([sys.executable, __file__, address])
signal.pause()
