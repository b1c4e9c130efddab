"""What the microphone hears reaches the script, and the script's sounds reach the speaker."""

import json

import numpy as np

from tests.speech.sounds import as_wav, silence, speech, tone

TWO_SENTENCES = as_wav(np.concatenate([silence(0.5), speech("door"), silence(1), speech("follow")]))
FOLLOW = as_wav(speech("follow"))


def events_until(game, kind):
    events = [game.next()]
    while events[-1].kind != kind:
        assert events[-1].kind != "OnError", events[-1].data
        events.append(game.next())
    return events


def test_each_sentence_is_one_call_and_a_script_needs_only_one_audio_hook(game):
    component = game.start("""
        def on_utterance(self, samples, rate):
            return [samples.ndim, str(samples.dtype), rate, len(samples)]
        """)
    component.send_wav(TWO_SENTENCES)
    for name in ("door", "follow"):
        *form, length = game.result()
        assert form == [1, "float32", 16000]
        assert 0 <= length - len(speech(name)) < 12000
    component.send_wav(as_wav(silence(2)))
    game.log_with("No speech was found")
    game.settle(component)

    for body in ("def onAudioInput(self, samples, rate): pass", "def onUtterance(self, samples, rate): pass"):
        component = game.start(body, module=body[4:12])
        component.send_wav(TWO_SENTENCES)
        game.settle(component)


def test_a_misspelt_hook_is_named(game):
    component = game.start("def onUterance(self, samples, rate): pass")
    component.send_wav(FOLLOW)
    assert "it has onUterance. Rename that to onUtterance" in game.expect("OnError").data


def test_a_waveform_that_was_cut_into_pieces_is_played_whole_and_other_rates_follow_it(game):
    component = game.start(
        """
        def onJsonInput(self, _):
            import tfue
            whole = 0.5 * np.sin(2 * np.pi * 440 * np.arange(22050) / 22050)
            for piece in np.split(whole, [1, 700, 700, 9000]):
                yield {"piece": tfue.Sound(piece, 22050)}
                time.sleep(0.03)
            stereo = tfue.Sound(np.tile([0.125, 0.375], (4800, 1)), 48000)
            return [stereo, tfue.Sound(np.full(800, np.nan), 8000), tfue.Sound(np.full(480, 1.5), 48000)]
        """,
        records=True,
    )
    component.send_json("0")
    played = events_until(game, "Recording")[-1].tensor
    assert np.abs(played[:48000] - tone(440, 1, 48000))[200:-200].max() < 1e-3
    assert played[48000:].tolist() == [0.25] * 4800 + [0] * 4800 + [1] * 480


def test_speaking_again_interrupts_the_reply_and_the_next_one_is_played(game):
    component = game.start(
        """
        replies = 0

        def onUtterance(self, samples, rate):
            import tfue
            self.replies += 1
            if self.replies == 2:
                return tfue.Sound(np.full(4800, -0.25), 48000)
            try:
                yield tfue.Sound(np.full(100 * 8000, 0.5), 8000)
                while True:
                    time.sleep(0.05)
                    yield "thinking"
            finally:
                print("The first reply was closed.")
        """,
        real_time=True,
        interrupts=True,
        records=True,
    )
    component.send_wav(FOLLOW)
    events_until(game, "OnSpeakingStarted")
    component.send_wav(FOLLOW)
    events = [*events_until(game, "Recording"), *events_until(game, "Recording")]
    assert [each.kind for each in events].count("OnCancelled") == 1
    assert [json.loads(each.data) for each in events if each.kind == "OnSpeakingFinished"] == [True, False]
    first, second = (each.tensor for each in events if each.kind == "Recording")
    assert len(first) < 90 * 48000
    assert abs(first[-1]) < 0.01 > np.abs(np.diff(first[200:])).max(), "it must fade, and not click"
    assert second.tolist() == [-0.25] * 4800
    game.log_with("The first reply was closed.")


def test_a_sound_that_follows_an_odd_count_of_bytes_is_played(game):
    """Its samples are then not aligned, which the build with UBSan notices."""
    component = game.start(
        """
        def onJsonInput(self, _):
            import tfue
            return [b"odd", tfue.Sound(np.full(480, 0.5), 48000)]
        """,
        records=True,
    )
    component.send_json("0")
    recording = events_until(game, "Recording")[-1]
    assert recording.tensor[recording.tensor != 0].tolist() == [0.5] * 480


def test_the_speaker_finishes_once_for_a_reply_with_a_pause_in_it(game):
    component = game.start(
        """
        def onJsonInput(self, _):
            import tfue
            yield tfue.Sound(np.full(480, 0.5), 48000)
            wait_until((HERE / "go").exists)
            time.sleep(0.1)
            yield tfue.Sound(np.full(480, 0.25), 48000)
        """,
        real_time=True,
        records=True,
    )
    component.send_json("0")
    events_until(game, "OnSpeakingStarted")
    game.write("go", "")
    *events, recording = events_until(game, "Recording")
    assert [each.kind for each in events] == ["OnPartialResult", "OnInputResults", "OnSpeakingFinished"]
    assert recording.tensor[recording.tensor != 0].tolist() == [0.5] * 480 + [0.25] * 480
