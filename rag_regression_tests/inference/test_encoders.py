import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from rag_regression.errors import UserError
from rag_regression.inference.encoders import load_encoder
from rag_regression.inference.entailment import infer
from rag_regression.settings.judge import JudgeSettings

RECORDED = list(map(json.loads, Path(__file__).with_name("reference.jsonl").read_text().splitlines()))
MODEL = JudgeSettings().model


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda row: f"{row['model']}-{len(row['ids'])}")
def test_tokens_and_outputs_match_the_reference_implementation(recorded):
    encoder, texts = load_encoder(recorded["model"]), recorded["texts"]
    assert encoder.tokenizer.encode(texts if len(texts) > 1 else texts[0]).ids == recorded["ids"]
    logits = encoder.logits(recorded["ids"])
    assert np.abs(logits - recorded["logits"]).mean() < 0.35
    assert np.abs(softmax(logits, axis=-1) - softmax(recorded["logits"], axis=-1)).max() < 0.15


def test_a_premise_longer_than_the_model_takes_is_cut():
    assert infer(MODEL, "Refunds take 45 days. " + "word " * 600, "Refunds take 45 days.").entailment > 0.5


def test_a_tagger_is_refused_as_an_entailment_model():
    with pytest.raises(UserError, match="not an entailment model"):
        infer("dslim/bert-base-NER-uncased", "One.", "Two.")


@pytest.mark.parametrize("architecture", ["GPT2LMHeadModel", "BertForTokenClassification"])
def test_a_folder_that_cannot_be_run_is_refused_and_not_cached(tmp_path, monkeypatch, architecture):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text(json.dumps({"architectures": [architecture], "layer_norm_eps": 1}))
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(UserError, match="Cannot run the model"):
        load_encoder(str(tmp_path))
    assert not list(tmp_path.rglob("*.onnx"))
