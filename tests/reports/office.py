"""LibreOffice, as an independent reader of workbooks and slides."""

import shutil
import subprocess

import pytest


def converted(paths, suffix, folder):
    """Open each file, recalculate it and save it in another folder."""
    program = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", suffix, "--outdir", folder / "converted", *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [folder / "converted" / f"{path.stem}.{suffix}" for path in paths]
