"""Where the pickles of release 0.1.0 look for `Edge`."""

from dilithium_lab.core.probes.bias_sums import Edge as Edge
