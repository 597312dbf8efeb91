"""Finding a model's files, by Hugging Face name or in a folder, and running its graph."""

import threading
from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from rag_regression.errors import UserError

# Thresholds are fitted to these weights, and a model's owner may replace the ones on its main branch.
REVISIONS = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "dslim/bert-base-NER-uncased": "301540b48433e31000058882c971ddd7bc726547",
}
_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]
# Held while a model loads, so that threads that want it at once share one.
loading = threading.Lock()


def model_file(model: str, names: Sequence[str]) -> Path:
    """The first of these files in a folder, `name` or `name@revision`. A cached one costs no connection."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        for name in names:
            if (folder / name).is_file():
                return folder / name
        raise UserError(f"The model folder {folder} has no {' or '.join(names)}. Check the setting.")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    repository, _, revision = model.partition("@")
    revision = revision or REVISIONS.get(repository, "main")
    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
                return Path(cached)
        for name in names:
            try:
                return Path(hf_hub_download(repository, name, revision=revision))
            # Behind a mirror, a missing file and a failed connection raise the same error.
            except EntryNotFoundError:
                continue
        cause = f"found no {' or '.join(names)}"
    except Exception as error:
        cause = type(error).__name__
    raise UserError(
        f"Cannot load the model '{model}' ({cause}). Check its name and the connection to huggingface.co, "
        "or name a folder that holds it in rag-regression.toml."
    )


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    """A single-threaded session: short inputs gain more from one thread each than from sharing them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if not _has_vnni():
        # x86 then saturates in int8 matrix products and gives wrong numbers. The cure slows large weights.
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
        )
    except Exception as error:
        raise UserError(f"Cannot load {graph} ({type(error).__name__}). Delete it and try again.") from None


def _has_vnni() -> bool:
    flags = Path("/proc/cpuinfo")
    return flags.exists() and not {"avx512_vnni", "avx_vnni"}.isdisjoint(flags.read_text().split())
