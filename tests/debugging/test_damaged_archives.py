import io
import zipfile

import numpy as np
import pytest

from dilithium_lab.debugging.dumps import read_dump


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_is_read_rightly_or_refused_by_name(save, tmp_path):
    save(archive := io.BytesIO(), y=np.arange(8))
    whole, path, refused = archive.getvalue(), tmp_path / "dump.npz", []
    for place in range(4, len(whole)):
        for flip in (0x01, 0xFF):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
            try:
                entries = read_dump(path, "ML-DSA-44").entries
            except ValueError as error:
                refused.append(str(error))
            else:
                assert all(list(entry.content) == list(range(8)) for entry in entries)
    assert len(refused) > len(whole)
    assert all(message.startswith(f"{path}: ") for message in refused)


@pytest.mark.parametrize("header", ["{'descr': (", "{'descr': '<i8', 'shape': (10000000000000,)"])
def test_a_member_with_a_bad_header_is_refused(header, tmp_path):
    text = f"{header}, 'fortran_order': False}}\n".encode()
    with zipfile.ZipFile(tmp_path / "dump.npz", "w") as archive:
        archive.writestr("y.npy", b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text)
    with pytest.raises(ValueError, match=r"not a \.npz file that can be read"):
        read_dump(tmp_path / "dump.npz", "ML-DSA-44")
