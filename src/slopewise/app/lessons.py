"""What the learner has chosen: a line to try, and a population to draw samples from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slopewise.analyses import registry
from slopewise.app.dataset import Dataset
from slopewise.app.options import keywords
from slopewise.app.refusals import attempt
from slopewise.app.study import Study
from slopewise.document.blocks import Figure
from slopewise.errors import SlopewiseError
from slopewise.examples import PREFIX
from slopewise.prose.game import Game, StraightLine
from slopewise.request.options import fresh_seed
from slopewise.results.result import Result, is_playable

SIMULATION = registry.serving("simulate")[0]
OWN = "own"
GAMES = {"estriol": "Estriol and birthweight", "milk": "Food and milk yield", OWN: "Your own data"}
_POPULATION = {"model": "sbp = 6 * age", "x": "age = 1:10", "sd": "12", "n": "10", "repeats": "50"}


@dataclass(frozen=True, eq=False)
class Play:
    name: str
    game: Game
    line: StraightLine
    revealed: bool = False

    @staticmethod
    def of(name: str, own: Study | None = None) -> "Play":
        dataset = Dataset.named(PREFIX + name) if name != OWN else None
        study = Study(dataset).on(dataset) if dataset else own
        game = None
        if study and is_playable(result := study.outcome.result):
            with study.dataset.at_hand():
                game = result.game()
        if game is None:
            raise SlopewiseError(
                "First fit a straight line under Analyse: one numeric predictor, no weights, and "
                "at most 200 rows."
            )
        return Play(name, game, game.start)


@dataclass(frozen=True, eq=False)
class Sampling:
    typed: Mapping[str, str | bool] = field(default_factory=_POPULATION.copy)
    seed: int = field(default_factory=fresh_seed)

    @cached_property
    def outcome(self) -> Result | SlopewiseError:
        model, options = str(self.typed["model"]), keywords(SIMULATION.request, self.typed)
        return attempt(lambda: registry.call("simulate", model=model, seed=self.seed, **options))

    @cached_property
    def figures(self) -> Mapping[str, Figure]:
        drawn = self.outcome
        pictures = {} if isinstance(drawn, SlopewiseError) else drawn.gallery.pictures
        return {name: picture.make() for name, picture in pictures.items()}
