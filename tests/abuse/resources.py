"""How often a test repeats, and what a game and its children hold."""

import contextlib
import os

import psutil

from tests.contract.game import wait_until


def times(usual, full):
    """The count for CI or, with TFUE_ABUSE=full, the full one."""
    return full if os.environ.get("TFUE_ABUSE") == "full" else usual


def family_of(process_id):
    process = psutil.Process(process_id)
    return [process, *process.children(recursive=True)]


def memory_of(game):
    return sum(process.memory_info().rss for process in family_of(game.player.process.pid))


def holdings_of(game):
    family = family_of(game.player.process.pid)
    return {
        "processes": len(family),
        "threads": sum(process.num_threads() for process in family),
        "handles": sum(process.num_fds() for process in family),
        "shared": sum(each.rss for process in family for each in process.memory_maps() if "tfue-tensors" in each.path),
    }


def have_ended(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def assert_flat(game, work, rounds, tolerance=6 << 20, counts_shared_memory=True):
    """The first rounds fill the buffers and caches; the others may add nothing.

    How much of the shared memory a stream touches depends on how far it gets ahead, so its tests leave that out.
    """

    def own_memory():
        return memory_of(game) - holdings_of(game)["shared"]

    for _ in range(3):
        work()
    holdings, memory = holdings_of(game), own_memory()
    if counts_shared_memory:
        holdings["shared"] += 1 << 20  # A tensor goes to new pages if it comes just before the last one is given back.
    else:
        del holdings["shared"]
    for _ in range(rounds - 3):
        work()
    wait_until(lambda: all(count <= holdings.get(what, count) for what, count in holdings_of(game).items()))
    print(f"{holdings}; memory {memory / 2**20:.1f} MiB, then {own_memory() / 2**20:.1f} MiB")
    assert own_memory() < memory + tolerance
