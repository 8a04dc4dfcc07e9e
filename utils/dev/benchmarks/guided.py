"""The steps of `hotweave optimize --guided`, each kept in the work folder."""

from dataclasses import dataclass

from .experiment import Experiment
from .pipeline import BoundProfile, Build, Recording
from .workload import LinkCommand


@dataclass(frozen=True)
class GuidedBuilds:
    probed: Build
    guide: BoundProfile
    # The build with the guide but no profile, which is recorded for the layout.
    guided: Build
    final: Build
    recordings: tuple[Recording, Recording]


def following(guide: BoundProfile) -> list[str]:
    return ["--guide", str(guide.hwp)]


def build_guided(
    experiment: Experiment, objects: LinkCommand, mode: str
) -> GuidedBuilds:
    pipeline, link_flags = experiment.pipeline, experiment.options.link_flags
    probed = pipeline.link("probed", objects, options=["--probes"])
    first = experiment.record(probed, mode)
    guide = pipeline.bind(first)
    guided = pipeline.link("guided", objects, None, following(guide), link_flags)
    second = experiment.record(guided, mode)
    final = experiment.relink(objects, pipeline.bind(second), following(guide))
    return GuidedBuilds(probed, guide, guided, final.after(guided), (first, second))
