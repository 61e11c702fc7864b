"""Reads the Kubernetes manifest, for the tests that apply it and that imitate its pod."""
import yaml

from support import TOP

MANIFEST = TOP / "contrib/kubernetes/daemonset.yaml"


def manifest_objects():
    """Returns the manifest's objects by their kind."""
    return {item["kind"]: item for item in yaml.safe_load_all(MANIFEST.read_text())}


def pod_spec():
    return manifest_objects()["DaemonSet"]["spec"]["template"]["spec"]
