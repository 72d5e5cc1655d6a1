"""Channels of a street in motion, over seconds and over milliseconds.

    python examples/mobility.py

Over seconds, things move and the paths are found again. Over milliseconds the paths stay, and each turns by its Doppler
shift; the example checks that short cut against moving the scene.
"""

from pathlib import Path

import numpy as np

import rfsim

SCENE = Path(__file__).parent / "../scenes/traffic.yaml"
SAMPLE_RATE_HZ = 2000.0


def gains_over_seconds(simulator: rfsim.Simulator) -> list[float]:
    return [float(step.links.gain_db[0, 0]) for step in simulator.solve().steps]


def strongest_shift_hz(results: rfsim.Results) -> float:
    """The peak of the Doppler spectrum, summed over the channel's taps."""
    taps = results.taps(20e6, -2, 12, sampling_frequency=SAMPLE_RATE_HZ, num_time_steps=1000)[0, 0, 0, 0]
    spectrum = (np.abs(np.fft.fft(taps, axis=0)) ** 2).sum(axis=1)
    return float(np.fft.fftfreq(len(taps), 1 / SAMPLE_RATE_HZ)[spectrum.argmax()])


def short_cut_errors(simulator: rfsim.Simulator, start_s: float, samples: int) -> tuple[float, float]:
    """How far the response after some samples is from that of the moved scene: with Doppler shifts, and without."""
    turned = simulator.solve(time=start_s).cfr(sampling_frequency=SAMPLE_RATE_HZ, num_time_steps=samples + 1)[
        0, 0, 0, 0
    ]
    moved = simulator.solve(time=start_s + samples / SAMPLE_RATE_HZ).cfr(num_time_steps=1)[0, 0, 0, 0, 0]
    with_shifts, without = np.linalg.norm(turned[[-1, 0]] - moved, axis=1) / np.linalg.norm(moved)
    return float(with_shifts), float(without)


def open_street() -> rfsim.Simulator:
    # Diffuse paths are samples that differ from one search to the next, so a path by path comparison leaves them out.
    return rfsim.Simulator(SCENE, {"channel.normalize_delays": False, "solver.scattering": False})


if __name__ == "__main__":
    street = open_street()
    for step, gain_db in enumerate(gains_over_seconds(street)):
        print(f"{step / 2:4.1f} s  {gain_db:6.1f} dB")
    print(f"Strongest Doppler shift at the start: {strongest_shift_hz(street.solve(time=0)):.0f} Hz")
    print(
        "After 10 ms the response is {:.1%} off with Doppler shifts, and {:.1%} without".format(
            *short_cut_errors(street, 1, 20)
        )
    )
