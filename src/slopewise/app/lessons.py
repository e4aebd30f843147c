"""What the learner has chosen: a line to try, and a population to draw samples from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slopewise.api.linear import Fit
from slopewise.api.teaching import Simulation, simulate
from slopewise.app.dataset import Dataset
from slopewise.app.options import keywords
from slopewise.app.refusals import attempt
from slopewise.app.study import Study
from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX
from slopewise.explain.game import Game, Line, can_play
from slopewise.explain.simulation_figures import simulation_figures
from slopewise.request.teaching import SimulateRequest, fresh_seed

OWN = "own"
GAMES = {"estriol": "Estriol and birthweight", "milk": "Food and milk yield", OWN: "Your own data"}
_POPULATION = {"model": "sbp = 6 * age", "x": "age = 1:10", "sd": "12", "n": "10", "repeats": "50"}


@dataclass(frozen=True, eq=False)
class Play:
    name: str
    game: Game
    line: Line
    revealed: bool = False

    @staticmethod
    def of(name: str, own: Study | None = None) -> "Play":
        dataset = Dataset.named(PREFIX + name) if name != OWN else None
        study = Study(dataset).on(dataset) if dataset else own
        fit = study and study.outcome.result
        if not study or not isinstance(fit, Fit) or not can_play(fit.answers.estimator.fit):
            raise SlopewiseError(
                "First fit a straight line under Analyse: one numeric predictor, no weights, and "
                "at most 200 rows."
            )
        with study.dataset.at_hand():
            game = Game.of(fit.answers.estimator)
        return Play(name, game, game.start)


@dataclass(frozen=True, eq=False)
class Sampling:
    typed: Mapping[str, str | bool] = field(default_factory=_POPULATION.copy)
    seed: int = field(default_factory=fresh_seed)

    @cached_property
    def outcome(self) -> Simulation | SlopewiseError:
        model, options = str(self.typed["model"]), keywords(SimulateRequest, self.typed)
        return attempt(lambda: simulate(model, seed=self.seed, **options))

    @cached_property
    def figures(self) -> Mapping[str, Figure]:
        drawn = self.outcome
        return simulation_figures(drawn.result) if isinstance(drawn, Simulation) else {}
