"""Generates inputs of any size, for the tests of limits and the benchmarks of growth."""

GPU_ID = 0xf7bc
KFD = "sys/class/kfd/kfd"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def mqd_hexdump(words=512):
    values = [0xc0310800] + [number * 0x01010101 % 2**32 for number in range(1, words)]
    return "".join(f"    {at * 4:08x}: " + " ".join(f"{value:08x}" for value in values[at:at + 8])
                   + "\n" for at in range(0, words, 8))


def mqds_tree(root, processes, queues, words=512):
    """Writes a captured tree that has only debugfs's `mqds` file, and returns that file's path."""
    path = root / "sys/kernel/debug/kfd/mqds"
    queue = f"  Compute queue on device {GPU_ID:x}\n{mqd_hexdump(words)}"
    _write(path, "".join(f"Process {1000 + number} PASID 0x{0x8000 + number:x}:\n" + queue * queues
                         for number in range(processes)))
    return path


def topology_tree(root, gpus):
    """Writes the sysfs topology of that many GPUs under `root`."""
    for node in range(gpus):
        folder = root / KFD / f"topology/nodes/{node}"
        _write(folder / "gpu_id", f"{node + 1}\n")
        _write(folder / "properties", "simd_count 320\nsimd_per_cu 4\ngfx_target_version 90402\n"
                                      f"location_id {node % 256 << 8}\ndomain {node // 256}\n")


def metrics_page(models):
    """Returns vLLM's first-token histogram for that many models, with 10 requests each."""
    name = "vllm:time_to_first_token_seconds"
    bounds = [*(f"{step / 10}" for step in range(1, 10)), "+Inf"]
    lines = [f"# TYPE {name} histogram"]
    for model in range(models):
        label = f'model_name="model-{model}"'
        lines += [f'{name}_bucket{{{label},le="{bound}"}} {count}'
                  for count, bound in enumerate(bounds, 1)]
        lines += [f"{name}_count{{{label}}} 10", f"{name}_sum{{{label}}} 5"]
    return "\n".join(lines) + "\n"
