"""The benchmark: holecopy beside its peers, on real filesystems, with every output checked."""
