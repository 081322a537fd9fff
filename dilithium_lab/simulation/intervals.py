"""Where pickles from release 0.1.0 look for `dl.Estimate`."""

from dilithium_lab.results.statistics import Estimate as Estimate
