"""Files that other tools read and write: keys, signatures, ACVP and NIST known answers."""
