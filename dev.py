"""Set up a checkout and run its demo, tests or benchmarks. Needs only Python and a C++ compiler."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import TextIO

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
SANITIZERS = os.environ.get("TFUE_SANITIZERS", "")  # One of SANITIZED_PLACEMENTS, or empty.
BUILD = ROOT / "build" / SANITIZERS.replace(",", "-")
# A file stays on one worker, as many share a costly fixture. Tests often wait, so three keep two cores busy.
PYTEST = ("python", "-m", "pytest", "-n", "3", "--dist", "loadfile")
CORE_TESTS = [f"tests/{area}" for area in ("contract", "placements", "protocol", "rl", "unreal/test_cases.py")]
# Each placement's contract runs under one of the builds. `dev.py sanitize tests/contract` runs all under both.
SANITIZED_PLACEMENTS = {"address,undefined": "embedded,remote", "thread": "process"}
CPP_FOLDERS = ("Plugins", "Source", "player", "samples", "tests", "benchmarks")
# Relative, because uv splits this option's value at spaces.
TESTED_VERSIONS = "Plugins/TensorFlow/Content/Scripts/tfue/packages/tested-versions.txt"
PACKAGES = {
    "tfue": ["-e", "."],
    "training": ["-e", ".[rl]"],
    "everything": ["-e", ".[rl,sb3,ray,serve]", "--group", "test"],
    "references": ["-e", ".[rl,sb3]", "--group", "bench"],
}


def run(tool: str, *arguments: str | Path, output: TextIO | None = None) -> None:
    """Run a program from .venv in the repository's root, and end with its status if it fails."""
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(VENV)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # With it, every import of TensorFlow takes four times as long.
    if status := subprocess.call([TOOLS / tool, *arguments], cwd=ROOT, env=environment, stdout=output):
        sys.exit(status)


def install(what: str) -> None:
    """Fill .venv with one of PACKAGES. Does nothing if it is up to date."""
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", TESTED_VERSIONS))
    stamp = VENV / f"installed-{what}-{hashlib.sha256(inputs).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing {what} into .venv", file=sys.stderr)
    if not shutil.which("uv", path=TOOLS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "--quiet", "-c", TESTED_VERSIONS, "uv")
    links = [f"--find-links={link}" for link in os.environ.get("PIP_FIND_LINKS", "").split()]
    run("uv", "pip", "install", "--quiet", "-c", TESTED_VERSIONS, "--group", "build", *PACKAGES[what], *links)
    for outdated in VENV.glob(f"installed-{what}-*"):  # or a return to an earlier commit would install nothing
        outdated.unlink()
    stamp.touch()


def build(target: str = "tfue-player") -> Path:
    """Bring a CMake target up to date, and return its program."""
    log = sys.__stderr__  # A build must not spoil the output of `bench --json`.
    if not (BUILD / "CMakeCache.txt").exists():
        print("Building the player", file=sys.stderr)
        # Visual Studio's own generator finds its compiler from any prompt; Ninja would not.
        generator = [] if os.name == "nt" else ["-GNinja"]
        options = ["-DTFUE_DEV=ON", f"-DTFUE_SANITIZERS={SANITIZERS}", "-DCMAKE_BUILD_TYPE=Release"]
        run("cmake", "-B", BUILD, *generator, *options, "--log-level=ERROR", output=log)
    quiet = ["/verbosity:quiet"] if os.name == "nt" else ["--quiet"]
    run("cmake", "--build", BUILD, "--config", "Release", "--parallel", "--target", target, "--", *quiet, output=log)
    return BUILD / (f"{target}.exe" if os.name == "nt" else target)


def cpp_files() -> list[Path]:
    files = (file for folder in CPP_FOLDERS for file in (ROOT / folder).rglob("*") if file.suffix in (".h", ".cpp"))
    return [file.relative_to(ROOT) for file in files if "Intermediate" not in file.parts]


def setup(_: list[str]) -> None:
    """install everything and build the player"""
    install("everything")
    build()


def demo(arguments: list[str]) -> None:
    """train on MNIST inside the player, then classify digits; --retrain ignores the saved model"""
    install("tfue")
    build()
    digits = sorted(file.relative_to(ROOT) for file in (ROOT / "samples" / "digits").glob("*.png"))
    steps = [part for digit in digits for part in ("--texture", str(digit))]
    run("tfue", "play", "Content/Scripts/mnist_cnn.py", *steps, *arguments)


def policy(arguments: list[str]) -> None:
    """train the collector from pixels, export it, and play it with no Python; further arguments go to tfue train"""
    install("training")
    build()
    run("tfue", "train", "samples/configs/collector.yaml", *arguments)
    run("tfue", "export", "runs/collector", "--output", "runs/collector.onnx")
    run("tfue", "world", "collector", "--policy", "runs/collector.onnx", "--animation", "runs/collector.gif")
    print("One episode is in runs/collector.gif")


def companion(arguments: list[str]) -> None:
    """ask a character two questions aloud, and interrupt its second answer; or give tfue play steps of your own"""
    install("tfue")
    build()
    sample = Path("samples", "companion")
    capital, story, follow = (str(sample / "speech" / f"{name}.wav") for name in ("capital", "story", "follow"))
    talk = ["--audio", capital, "--send-audio", story, "--wait-for-sound", "--wait", "1", "--audio", follow]
    has_steps = any(each.startswith(("--audio", "--send", "--input")) for each in arguments)
    options = ["--real-time", "--interrupt", "--out", "runs/companion", *([] if has_steps else talk), *arguments]
    run("tfue", "play", sample / "Content" / "Scripts" / "companion.py", *options)


def format_code(_: list[str]) -> None:
    """format the Python and the C++"""
    install("everything")
    run("clang-format", "-i", *cpp_files())
    run("ruff", "check", "--quiet", "--fix-only")
    run("ruff", "format", "--quiet")


def lint(_: list[str]) -> None:
    """check format, lint and types"""
    install("everything")
    run("ruff", "format", "--check", "--quiet")
    run("ruff", "check", "--quiet")
    run("clang-format", "--dry-run", "--Werror", *cpp_files())
    run("mypy")
    run("lint-imports")


def test(arguments: list[str]) -> None:
    """lint, types and the quick tests; --slow runs the others; further arguments go to pytest"""
    setup([])
    if not arguments:
        lint([])
    selection = "slow" if "--slow" in arguments else "not slow"
    run(*PYTEST, "-m", selection, *(each for each in arguments if each != "--slow"))


def sanitize(arguments: list[str]) -> None:
    """the core's tests under AddressSanitizer and UBSan, then ThreadSanitizer; needs clang"""
    if not SANITIZERS:
        for sanitizers in SANITIZED_PLACEMENTS:
            os.environ.update(TFUE_SANITIZERS=sanitizers, CXX="clang++")
            install("everything")
            run("python", __file__, "sanitize", *arguments)
        return
    with tempfile.TemporaryDirectory() as reports:
        # Python is never finalised, so its memory would count as leaked; and some tests crash it on purpose.
        options = f"log_path={reports}/report:detect_leaks=0:handle_segv=0:ignore_noninstrumented_modules=1"
        os.environ.update(dict.fromkeys(["ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"], options))
        os.environ["TFUE_PLAYER"] = str(build())
        try:
            usual = [*CORE_TESTS, f"--placements={SANITIZED_PLACEMENTS[SANITIZERS]}"]
            run(*PYTEST, "-m", "not slow and not unsanitized", *(arguments or usual))
        finally:
            if found := [report.read_text() for report in Path(reports).iterdir()]:
                sys.exit("\n".join(found))


def bench(arguments: list[str]) -> None:
    """the benchmarks, or those named; --json for a report that programs can read"""
    setup([])
    install("references")
    run("python", "-m", "benchmarks", *arguments)


def versions(arguments: list[str]) -> None:
    """renew the tested package versions, or those named, and test them on every Python; needs micromamba"""
    if not shutil.which("tfue", path=TOOLS):  # Otherwise the old versions need not fit pyproject.toml any more.
        install("tfue")
    before = (ROOT / TESTED_VERSIONS).read_bytes()
    try:
        run("python", "-m", "tools.renew_versions", *arguments)
        test([])
        test(["--slow", "tests/platforms", "--exhaustive"])
    except BaseException:
        if (ROOT / TESTED_VERSIONS).read_bytes() != before:
            BUILD.mkdir(exist_ok=True)
            shutil.copy(ROOT / TESTED_VERSIONS, BUILD / "failed-versions.txt")
            (ROOT / TESTED_VERSIONS).write_bytes(before)
            print("The tested versions stay. Those that failed are in build/failed-versions.txt.", file=sys.stderr)
        raise


def main() -> None:
    named = (demo, policy, companion, test, sanitize, bench, versions, setup, lint)
    commands = {each.__name__: each for each in named} | {"format": format_code}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:10}{command.__doc__}" for name, command in commands.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        parser.error(f"this is Python {sys.version.split()[0]}; run dev.py with Python 3.11 to 3.14")
    commands[options.command](options.arguments)


if __name__ == "__main__":
    main()
