"""The speaker network, and a back-end that fits it: the stock one or a bundle's."""

from dataclasses import dataclass
from pathlib import Path

from kaldi_stage.adaptation.bundle import NNET3, Bundle, read_bundle
from kaldi_stage.backend import Backend, stock_backend
from kaldi_stage.embedding import Embedder, SpeakerNetwork, same_network
from kaldi_stage.kaldi.extractor import Extractor
from kaldi_stage.types import ModelError
from sat.errors import SatError, as_sat_error
from sat.files import StrPath
from sat.models.networks import choose_embedder
from sat.speakers.rebuilt import fastest


@dataclass(frozen=True)
class SpeakerModels:
    embedder: SpeakerNetwork
    backend: Backend
    name: str  # the network's


@as_sat_error(ModelError)
def load_speaker_models(
    embedder: StrPath = "auto", backend: StrPath | None = None, device: str = "cpu"
) -> SpeakerModels:
    """A speaker network and a back-end that fits it. With a bundle, `auto` is its network."""
    bundle = read_bundle(Path(backend)) if backend else None
    choice = str(embedder)
    if choice == "auto" and bundle and bundle.network in ("builtin", "campplus"):
        choice = bundle.network
    network: SpeakerNetwork
    if choice == "auto" and backend and bundle and bundle.network == NNET3:
        name, network = NNET3, Extractor(Path(backend, "final.raw"), Path(backend, "mfcc.conf"))
    else:
        chosen = choose_embedder(choice)
        name, network = chosen.name, Embedder(fastest(chosen.path, device), device)
    if bundle is None:
        return SpeakerModels(network, stock_backend(network), name)
    if misfit := _misfit(bundle, network, name):
        raise SatError(f"{backend}: {misfit}")
    return SpeakerModels(network, bundle.backend, name)


def _misfit(bundle: Bundle, network: SpeakerNetwork, name: str) -> str | None:
    if bundle.fingerprint is None:
        return "names no speaker network; use it with --xvectors, or run `sat import-kaldi`"
    if not same_network(bundle.fingerprint, network.fingerprint):
        if bundle.network == name:
            return f"made for another version of the speaker network {name}; train it again"
        mend = "leave out --embedder" if bundle.network == NNET3 else "name that with --embedder"
        return f"made for the speaker network {bundle.network}, not {name}; {mend}"
    if len(bundle.backend.mean) != len(network.fingerprint):
        return "its mean.vec does not fit its speaker network"
    return None
