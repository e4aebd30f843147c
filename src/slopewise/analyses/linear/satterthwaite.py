"""CR2: Bell and McCaffrey's bias-reduced cluster sandwich, with its degrees of freedom.

As in Pustejovsky and Tipton (2018), with independent errors of equal variance as the working model.
Cluster g's residuals are multiplied by B^(-1/2), where B is their covariance under that model.
B = I − ZCZᵀ for a few columns Z, so all of it can be worked from each cluster's ZᵀZ.
"""

from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Floats

_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Satterthwaite:
    """For a root u, cluster g adds (pᵍ·ε)² to the variance estimate, where ε are the errors.

    pᵍ·pᵍ is uᵀ`own[g]`u. For two clusters, pᵍ·pʰ is −(`shared[g]`u)ᵀ`coupling`(`shared[h]`u).
    """

    own: Floats
    shared: Floats
    coupling: Floats

    def df(self, roots: Floats) -> Floats:
        """Matches two moments of a Wishart, for each set of roots: shape (sets, roots, rank)."""
        if not len(roots):
            return np.zeros(0)
        clusters, size, _ = self.shared.shape
        step = max(1, _CELLS_AT_ONCE // (clusters * roots.shape[1] * max(size, roots.shape[1])))
        return np.concatenate(
            [self._df(roots[at : at + step]) for at in range(0, len(roots), step)]
        )

    def _df(self, roots: Floats) -> Floats:
        sets, count, _ = roots.shape
        spreads, directions = np.linalg.eigh(roots @ self.own.sum(axis=0) @ roots.mT)
        scales = np.where(spreads > 0, spreads, np.nan) ** -0.5
        roots = (directions * scales[:, None]).mT @ roots
        shared = np.einsum("gmr,sqr->sgqm", self.shared, roots, optimize=True)
        coupled = (shared @ self.coupling).reshape(sets, -1, len(self.coupling))
        variance = np.zeros(sets)
        for cluster, own in enumerate(self.own):
            pairs = (coupled @ shared[:, cluster].mT).reshape(sets, -1, count, count)
            pairs[:, cluster] = roots @ own @ roots.mT
            variance += np.einsum("sgij,sgji->s", pairs, pairs)
            variance += (np.einsum("sgii->sg", pairs) ** 2).sum(axis=1)
        df: Floats = count * (count + 1) / variance
        return df


def bias_reduced(grams: Floats, scores: Floats, rank: int) -> tuple[Floats, Satterthwaite]:
    """Each cluster's adjusted score, from its ZᵀZ and Zᵀe.

    Z is the orthonormal columns U, or with weights w it is U beside wU.
    """
    coupling = np.eye(rank)
    if grams.shape[1] > rank:
        twice_weighted = grams[:, rank:, rank:].sum(axis=0)
        coupling = np.block([[-twice_weighted, coupling], [coupling, 0 * coupling]])
    sizes, axes = np.linalg.eigh(grams)
    halves = axes * np.sqrt(sizes.clip(0))[:, None]
    shares, axes = np.linalg.eigh(halves.mT @ coupling @ halves)
    halves = halves @ axes
    # B^(-1/2) = I + ZCZᵀ · growth. Where B is singular, the Moore–Penrose inverse takes 0.
    regular = shares < 1 - 1e-9
    left = np.sqrt(np.where(regular, 1 - shares, 1))
    growth = np.where(regular, 1 / (left * (1 + left)), -1)
    adjustment = np.eye(len(coupling)) + (halves * growth[:, None]) @ halves.mT @ coupling
    scoring = halves[:, -rank:]
    own = (scoring * regular[:, None]) @ scoring.mT
    adjusted = (adjustment @ scores[:, :, None])[:, -rank:, 0]
    return adjusted, Satterthwaite(own, adjustment @ grams[:, :, -rank:], coupling)
