"""Writes a small llama model with random weights, in llama.cpp's GGUF format (version 3)."""
import array
import math
import random
import struct

WIDTH, HIDDEN, LAYERS, HEADS, CONTEXT = 256, 768, 6, 4, 2048
ALIGNMENT = 32
# GGUF's numbers for the types of metadata, with their struct formats.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
FORMATS = {UINT32: "<I", INT32: "<i", FLOAT32: "<f"}
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6
TOKENS = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL,
          **{f"<0x{byte:02X}>": BYTE for byte in range(256)},
          **{f"\u2581word{number}": NORMAL for number in range(61)}}


def encode(kind, value):
    if kind == STRING:
        return struct.pack("<Q", len(value.encode())) + value.encode()
    if kind == ARRAY:
        item_kind, items = value
        return (struct.pack("<IQ", item_kind, len(items))
                + b"".join(encode(item_kind, item) for item in items))
    return struct.pack(FORMATS[kind], value)


def list_metadata():
    return [
        ("general.architecture", STRING, "llama"),
        ("llama.context_length", UINT32, CONTEXT),
        ("llama.embedding_length", UINT32, WIDTH),
        ("llama.feed_forward_length", UINT32, HIDDEN),
        ("llama.block_count", UINT32, LAYERS),
        ("llama.attention.head_count", UINT32, HEADS),
        ("llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-5),
        ("tokenizer.ggml.model", STRING, "llama"),
        ("tokenizer.ggml.tokens", ARRAY, (STRING, list(TOKENS))),
        ("tokenizer.ggml.token_type", ARRAY, (INT32, list(TOKENS.values()))),
        ("tokenizer.ggml.scores", ARRAY, (FLOAT32, [0] * len(TOKENS))),
    ]


def list_tensors():
    layer = {"attn_norm": [WIDTH], "ffn_norm": [WIDTH], "ffn_down": [HIDDEN, WIDTH],
             **{f"attn_{name}": [WIDTH, WIDTH] for name in ("q", "k", "v", "output")},
             **{f"ffn_{name}": [WIDTH, HIDDEN] for name in ("gate", "up")}}
    return {"token_embd": [WIDTH, len(TOKENS)], "output": [WIDTH, len(TOKENS)],
            "output_norm": [WIDTH],
            **{f"blk.{index}.{name}": shape
               for index in range(LAYERS) for name, shape in layer.items()}}


def write_model(path):
    metadata, tensors, numbers = list_metadata(), list_tensors(), random.Random(0)
    weights = array.array("f", (numbers.uniform(-0.1, 0.1) for _ in range(WIDTH * HIDDEN)))
    header, data = bytearray(struct.pack("<4sIQQ", b"GGUF", 3, len(tensors), len(metadata))), []
    for key, kind, value in metadata:
        header += encode(STRING, key) + encode(UINT32, kind) + encode(kind, value)
    for name, shape in tensors.items():
        # The shape is followed by the type, 0 for 32-bit floats, and the offset in the data.
        header += encode(STRING, f"{name}.weight") + struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, 0, sum(map(len, data)))
        data.append(weights[:math.prod(shape)].tobytes())
    path.write_bytes(header + bytes(-len(header) % ALIGNMENT) + b"".join(data))
