"""How often a test repeats, and what a game and its children hold."""

import contextlib
import os

import psutil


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
