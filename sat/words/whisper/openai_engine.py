"""Whisper on OpenAI's own PyTorch code: slower, and the reference for the other engine."""

import copy
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
import whisper
from whisper.timing import dtw, median_filter

from kaldi_stage.types import Floats
from sat.errors import SatError
from sat.models.checkpoints import Checkpoint
from sat.models.conversion import read_tokenizer
from sat.words.whisper.interface import Aligned, Decoded, Search
from sat.words.whisper.tokens import Tokens

# Parts of Transformers' tensor names, and OpenAI's for the same. Applied in this order.
RENAMED = {
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_tokens": "token_embedding",
    "embed_positions.weight": "positional_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
}
MEDIAN_STEPS = 7


class OpenAIEngine:
    takes_short_windows = False
    batch_size = 1  # Its beam search takes one window at a time.

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._device = device
        config = checkpoint.config()
        self._heads = config["alignment_heads"]
        self._original = _load(checkpoint, config).to(self._device).eval()
        self._local = threading.local()
        self.name = checkpoint.name
        self.key = f"openai-whisper {torch.__version__} {self._device} {checkpoint.key}"
        self.tokens = Tokens(read_tokenizer(checkpoint.tokenizer()))
        self.mel_bins = int(config["num_mel_bins"])

    @property
    def _model(self) -> Any:
        """This thread's modules, over shared weights: decoding hangs its state on the modules."""
        if not hasattr(self._local, "model"):
            torch.set_num_threads(1)
            shared = [*self._original.parameters(), *self._original.buffers()]
            self._local.model = copy.deepcopy(self._original, {id(t): t for t in shared})
        return self._local.model

    def encode(self, mel: Floats) -> Floats:
        with torch.no_grad():
            return self._model.encoder(self._tensor(mel[None]))[0].cpu().numpy()

    def languages(self, encoded: Floats) -> Floats:
        _, chances = self._model.detect_language(self._tensor(encoded))
        return np.array([chances.get(code, 0) for code in self.tokens.languages])

    def generate(self, batch: Floats, search: Search) -> list[Decoded]:
        options = whisper.DecodingOptions(
            task="translate" if search.translate else "transcribe",
            language=search.language,
            prompt=list(search.prompt),
            beam_size=search.beams if search.beams > 1 else None,
            without_timestamps=not search.timestamps,
            sample_len=search.most_tokens,
            fp16=False,
        )
        results = [self._model.decode(self._tensor(encoded), options) for encoded in batch]
        return [Decoded(result.tokens, result.no_speech_prob) for result in results]

    def align(self, encoded: Floats, search: Search, text: list[int], steps: int) -> Aligned:
        start = self.tokens.start(search.language, search.translate)
        with torch.no_grad():
            logits, scores = self._attend(encoded, [*start, self.tokens.no_timestamps, *text])
        chances = logits[len(start) : -1, : self.tokens.end].softmax(-1)[range(len(text)), text]
        weights = scores[..., :steps].softmax(-1)  # [heads, tokens, steps]
        deviation, mean = torch.std_mean(weights, dim=1, keepdim=True, correction=0)
        weights = median_filter((weights - mean) / (deviation + 1e-12), MEDIAN_STEPS)
        return Aligned.along(dtw(-weights.mean(0)[len(start) :]), chances.tolist())

    def _attend(self, encoded: Floats, tokens: list[int]) -> tuple[Any, Any]:
        """The logits, and the alignment heads' scores, which fused attention doesn't return."""
        outputs: dict[Any, Any] = {}
        layers = [block.cross_attn for block in self._model.decoder.blocks]
        hooks = [
            part.register_forward_hook(lambda part, _, output: outputs.update({part: output[0]}))
            for layer in layers
            for part in (layer.query, layer.key)
        ]
        try:
            logits = self._model.decoder(self._tensor([tokens]), self._tensor(encoded[None]))[0]
        finally:
            for hook in hooks:
                hook.remove()
        scores = []
        for index, head in self._heads:
            layer = layers[index]
            query, key = (
                outputs[p].chunk(layer.n_head, -1)[head] for p in (layer.query, layer.key)
            )
            scores.append(query @ key.T / key.shape[-1] ** 0.5)
        return logits, torch.stack(scores)

    def _tensor(self, values: Any) -> Any:
        return torch.as_tensor(values, device=self._device)


def _load(checkpoint: Checkpoint, config: Mapping[str, Any]) -> Any:
    dimensions = whisper.ModelDimensions(
        n_mels=config["num_mel_bins"],
        n_audio_ctx=config["max_source_positions"],
        n_audio_state=config["d_model"],
        n_audio_head=config["encoder_attention_heads"],
        n_audio_layer=config["encoder_layers"],
        n_vocab=config["vocab_size"],
        n_text_ctx=config["max_target_positions"],
        n_text_state=config["d_model"],
        n_text_head=config["decoder_attention_heads"],
        n_text_layer=config["decoder_layers"],
    )
    weights = {
        _renamed(name): torch.from_numpy(tensor.astype(np.float32, copy=False))
        for name, tensor in checkpoint.tensors().items()
        if name != "proj_out.weight"  # the embeddings again
    }
    model = whisper.Whisper(dimensions)
    try:
        model.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise SatError(f"{checkpoint.name}: the weights don't match config.json") from error
    return model


def _renamed(name: str) -> str:
    for theirs, ours in RENAMED.items():
        name = name.replace(theirs, ours)
    return name
