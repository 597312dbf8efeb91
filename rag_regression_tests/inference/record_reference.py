"""Record what PyTorch makes of some synthetic texts. Run it in an environment with torch and transformers."""

import json
from pathlib import Path

import torch
import transformers

GREETING = "This is Zoë O'Neill from Acme Corp in Leeds, and I can't sign in."
# Far enough from the hypothesis to reach DeBERTa's logarithmic distances.
LONG = "The Team plan costs $40 a month. " + " ".join(f"Report {n} runs on day {n}." for n in range(40))
INPUTS = {
    "dslim/bert-base-NER-uncased": [[GREETING]],
    "dslim/distilbert-NER": [[GREETING]],
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": [
        ["Refunds take 45 days.", "You get your money back in 45 days."],
        ["Guests can’t edit a café’s dashboards.", "Guests can edit dashboards."],
        [LONG, "Team costs $40 monthly."],
    ],
}

with Path(__file__).with_name("reference.jsonl").open("w", encoding="utf-8") as out:
    for name, inputs in INPUTS.items():
        architecture = getattr(transformers, transformers.AutoConfig.from_pretrained(name).architectures[0])
        model = architecture.from_pretrained(name, dtype=torch.float32)
        wordpiece = transformers.BertTokenizer if "NER" in name else transformers.AutoTokenizer
        for texts in inputs:
            ids = wordpiece.from_pretrained(name)(*texts)["input_ids"]
            logits = model(torch.tensor([ids])).logits[0].detach().double().round(decimals=2).tolist()
            print(json.dumps({"model": name, "texts": texts, "ids": ids, "logits": logits}), file=out)
