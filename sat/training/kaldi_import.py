"""`sat import-kaldi`: a bundle from one of Kaldi's x-vector models."""

from pathlib import Path

from kaldi_stage.adaptation.bundle import NNET3, read_backend, write_bundle
from kaldi_stage.backend import Tuning
from kaldi_stage.kaldi.extractor import Extractor
from kaldi_stage.types import ModelError
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, as_path
from sat.training.bundles import bundle_folder


@as_sat_error(ModelError)
def import_kaldi(
    model: StrPath,
    output: StrPath,
    *,
    plda: StrPath | None = None,
    mfcc_config: StrPath | None = None,
) -> Path:
    """Make a bundle of the nnet3 x-vector model in the folder `model`.

    `plda` is a PLDA file, or its folder, with `mean.vec` and `transform.mat` beside it. It and
    `mfcc_config` are needed only where `model` holds none, or several.
    """
    model, output = as_path(model, "model"), as_path(output, "output")
    if not model.is_dir():
        raise SatError(f"{model}: no such folder; name the unpacked model's")
    network = _only(model, "final.raw", "name the folder of one model")
    config = mfcc_config or _only(model, "mfcc.conf", "name one with --mfcc-config")
    scorer = as_path(plda or _only(model, "plda", "name one with --plda"), "plda")
    scorer = scorer / "plda" if scorer.is_dir() else scorer
    extractor = Extractor(network, as_path(config, "mfcc_config"))
    backend = read_backend(scorer, Tuning())
    if len(backend.mean) != len(extractor.fingerprint):
        sizes = f"{len(backend.mean)} numbers, but {network} gives {len(extractor.fingerprint)}"
        raise SatError(f"{scorer}: is for x-vectors of {sizes}")
    with bundle_folder(output, [network, scorer]) as folder:
        write_bundle(folder, backend, extractor, NNET3)
    return output


def _only(folder: Path, name: str, advice: str) -> Path:
    found = sorted(path for path in folder.rglob(name) if path.is_file())
    if len(found) != 1:
        places = ", ".join(str(path.relative_to(folder)) for path in found)
        raise SatError(f"{folder}: has {places or f'no {name}'}; {advice}")
    return found[0]
