"""A stream's PyTorch modes reach neither another stream nor a plain call."""

import json

from tests.contract.game import Game

SCRIPT = """
    def modes(self):
        import torch
        product = torch.ones(1, 1) @ torch.ones(1, 1)
        return [torch.is_grad_enabled(), torch.is_inference_mode_enabled(), str(product.dtype)]

    def learn(self):
        import torch
        torch.ones(1, requires_grad=True).sum().backward()
        return self.modes()

    def generator(self, mode):
        import torch
        with eval(mode):
            while True:
                yield self.modes()
                time.sleep(0.005)

    async def coroutine(self, mode):
        import asyncio, torch
        with eval(mode):
            while True:
                yield self.modes()
                await asyncio.sleep(0.005)
"""
USUAL = [True, False, "torch.float32"]
MODES = {
    "torch.no_grad()": [False, False, "torch.float32"],
    "torch.inference_mode()": [False, True, "torch.float32"],
    "torch.autocast('cpu', torch.bfloat16)": [True, False, "torch.bfloat16"],
}


def test_streams_that_overlap_and_end_in_the_order_of_their_start(tmp_path):
    game = Game(tmp_path, "process")
    with game.player:
        script = game.start(SCRIPT)
        expected = {}

        def until(kind):
            while (event := game.next()).kind != kind:
                assert event.kind == "OnPartialResult", event
                assert json.loads(event.data) == expected[event.call]
            return event

        assert json.loads(game.call(script, "learn")) == USUAL
        for function in ("generator", "coroutine"):
            for mode, modes in MODES.items():
                with game.player.one_frame():
                    script.call(function, mode)
                    script.ask_for_last_call()
                expected[until("Idle").call] = modes
        for stream in expected:
            script.call("learn")
            assert json.loads(until("CustomFunctionResult").data) == USUAL
            script.cancel(stream)
            until("OnCancelled")
        assert json.loads(game.call(script, "learn")) == USUAL
