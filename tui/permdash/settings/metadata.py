"""Giving a file's replacement the same owner, group, mode and extended attributes."""

import errno
import os
import stat
import sys
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings.edits import CannotEdit

# The kernel derives these from the content.
_SIGNATURES = ("security.ima", "security.evm")
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4


def copy_metadata(original: Path, descriptor: int) -> None:
    """Raises `CannotEdit` where the replacement would change who can use the file."""
    if sys.platform != "win32":
        status = original.stat()
        _copy_ownership(original, status, descriptor)
        try:
            _copy_attributes(original, descriptor)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise _refusal(original, f"lose its extended attributes ({error.strerror})") from error
        if os.fstat(descriptor).st_mode != status.st_mode:
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))


def _refusal(original: Path, harm: str) -> CannotEdit:
    return CannotEdit(f"Nothing was saved: {short_path(original)} would {harm}. Press o to edit it in place.")


def _copy_ownership(original: Path, wanted: os.stat_result, descriptor: int) -> None:
    actual = os.fstat(descriptor)
    if sys.platform != "win32" and (actual.st_uid, actual.st_gid) != (wanted.st_uid, wanted.st_gid):
        try:
            os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
        except OSError as error:
            if actual.st_uid != wanted.st_uid:
                raise _refusal(original, "pass from its owner to you") from error
            # A group with the same rights as everyone else makes no difference.
            if (wanted.st_mode >> 3) & 0o7 != wanted.st_mode & 0o7:
                raise _refusal(original, "lose its group, which you are not in") from error


def _copy_attributes(original: Path, descriptor: int) -> None:
    """Copies the extended attributes, access control lists among them."""
    if sys.platform == "linux":
        wanted, actual = _attributes(original), _attributes(descriptor)
        # A list that the new file inherited from its folder would open it to others.
        if (name := "system.posix_acl_access") in actual.keys() - wanted.keys():
            os.removexattr(descriptor, name)
        for name, value in wanted.items() - actual.items():
            os.setxattr(descriptor, name, value)
    elif sys.platform == "darwin":
        # Python has no calls for extended attributes on macOS.
        import ctypes

        copy = ctypes.CDLL(None, use_errno=True).fcopyfile
        with original.open("rb") as source:
            if copy(source.fileno(), descriptor, None, _COPYFILE_ACL | _COPYFILE_XATTR) < 0:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if sys.platform == "linux":

    def _attributes(file: Path | int) -> dict[str, bytes]:
        return {name: os.getxattr(file, name) for name in os.listxattr(file) if name not in _SIGNATURES}
