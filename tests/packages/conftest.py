from kernel.conftest import guest, guests  # noqa: F401
