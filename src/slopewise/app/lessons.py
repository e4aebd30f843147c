"""What the learner has chosen: a line to try, and a population to draw samples from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from slopewise.analyses import registry
from slopewise.app import entries
from slopewise.app.forms import value_from
from slopewise.app.refusals import attempt
from slopewise.app.work import Work
from slopewise.caching import cached_property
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


class Play(NamedTuple):
    game: Game
    line: StraightLine
    stamp: str


@dataclass(frozen=True, eq=False)
class Sampling:
    typed: Mapping[str, str] = field(default_factory=_POPULATION.copy)
    seed: int = field(default_factory=fresh_seed)
    last_changed: str = "model"

    @cached_property
    def outcome(self) -> Result | SlopewiseError:
        specs, model = SIMULATION.request.options(), self.typed["model"]
        given = {k: value_from(specs[k], text) for k, text in self.typed.items() if k in specs}
        return attempt(lambda: registry.call("simulate", model=model, seed=self.seed, **given))

    @cached_property
    def figures(self) -> Mapping[str, Figure]:
        drawn = self.outcome
        pictures = {} if isinstance(drawn, SlopewiseError) else drawn.gallery.pictures
        return {name: picture.make() for name, picture in pictures.items()}


@dataclass(frozen=True)
class Lessons:
    """The points come from the work as it is now. `line` holds only while they have its `stamp`."""

    points: str = next(iter(GAMES))
    line: StraightLine | None = None
    stamp: str = ""
    revealed: bool = False
    sampling: Sampling = field(default_factory=Sampling)

    def play(self, own: Work) -> Play:
        work = own if self.points == OWN else _example(self.points)
        game = work.memo.recall("game", work.stamp(), lambda: _game_of(work))
        if game is None:
            raise SlopewiseError(
                "First fit a straight line under Analyse: one numeric predictor, no weights, and "
                "at most 200 rows."
            )
        line = self.line if self.stamp == work.stamp() else None
        return Play(game, line or game.start, work.stamp())

    def trying(self, play: Play, line: StraightLine) -> "Lessons":
        return replace(self, line=line, stamp=play.stamp)


def _game_of(work: Work) -> Game | None:
    answer = work.outcome().answer
    return answer.result.game() if answer and is_playable(answer.result) else None


@cache
def _example(name: str) -> Work:
    work = Work().with_data(file=PREFIX + name)
    return work.with_entry(entries.first_for(work.dataset))
