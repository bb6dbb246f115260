"""Word error rate before and after `guided`. Needs `pip install transformers jiwer`.

The scenes have no transcripts, so the truth is what the same Whisper model hears in the clean reference.
"""

import functools
from typing import Any

import jiwer
import numpy as np
from tabulate import tabulate
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

from bench.data import corpus_parser, disk_cache, enhancement_scenes, load_corpus
from bench.systems import ours
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.pair import KINDS, SPACING_M, rms

# Twice what 10 s of speech needs. Whisper may otherwise repeat a phrase hundreds of times.
_MOST_TOKENS = 80


@functools.cache
def _whisper(name: str) -> tuple[Any, Any]:
    return WhisperProcessor.from_pretrained(name), WhisperForConditionalGeneration.from_pretrained(name)


@disk_cache
def transcribe(name: str, audio: np.ndarray) -> str:
    processor, model = _whisper(name)
    heard = processor(
        audio * (0.05 / rms(audio)), sampling_rate=PH_RATE_HZ, return_tensors="pt", return_attention_mask=True
    )
    tokens = model.generate(**heard, language="en", max_new_tokens=_MOST_TOKENS)
    return processor.tokenizer.normalize(processor.decode(tokens[0], skip_special_tokens=True))


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--whisper", default="openai/whisper-tiny", help="a model's name or folder")
    options = parser.parse_args()
    logging.set_verbosity_error()
    corpus, rows = load_corpus(options), []
    for device in SPACING_M:
        scenes = enhancement_scenes(corpus, device, options.seed)
        kinds = np.array([scene.kind for scene in scenes])
        groups = [*(kinds == kind for kind in KINDS), slice(None)]
        versions = [(scene.reference, scene.mixture[:, 0], ours(scene)) for scene in scenes]
        truth, *heard = np.array(
            [[transcribe(options.whisper, audio) for audio in three] for three in versions]
        ).T
        for name, words in zip(("unprocessed", "guided"), heard, strict=True):
            rows.append(
                [
                    f"{device}, {name}",
                    *(jiwer.wer(truth[one].tolist(), words[one].tolist()) for one in groups),
                ]
            )
    print(tabulate(rows, ["Word error rate", *KINDS, "All"], "github", floatfmt=".0%"))


if __name__ == "__main__":
    main()
