"""The machine's sound devices, through PortAudio."""

from typing import Any

from pyhearing.errors import InputError

Device = int | str | None  # An index, part of a name, or the system's default.
_NO_DEVICE_ADVICE = "connect a two-channel microphone and headphones, or try `pyhearing simulate`"


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise InputError("PortAudio is missing: install it (on Debian, apt install libportaudio2)") from error
    except Exception as error:  # Its own error class is lost with the failed import.
        raise InputError(f"PortAudio cannot start ({error}): check the sound system") from error
    return sounddevice


def list_devices() -> list[dict[str, Any]]:
    sounddevice = portaudio()
    default_input, default_output = sounddevice.default.device
    devices = [
        {
            "index": device["index"],
            "name": device["name"],
            "host": sounddevice.query_hostapis(device["hostapi"])["name"],
            "inputs": device["max_input_channels"],
            "outputs": device["max_output_channels"],
            "rate": round(device["default_samplerate"]),
            "default_input": device["index"] == default_input,
            "default_output": device["index"] == default_output,
        }
        for device in sounddevice.query_devices()
    ]
    if not devices:
        raise InputError(f"there is no sound device: {_NO_DEVICE_ADVICE}")
    return devices


def find_device(device: Device, kind: str, channels: int) -> dict[str, Any]:
    list_devices()  # Having none at all gets its own advice.
    sounddevice = portaudio()
    advice = f"pick one from `pyhearing live --list-devices` with --{kind}-device"
    try:
        found = sounddevice.query_devices(device, kind)
    except (sounddevice.PortAudioError, ValueError, OverflowError) as error:
        wanted = f"no default {kind} device" if device is None else f"no single {kind} device {device!r}"
        raise InputError(f"there is {wanted}: {advice}") from error
    if (count := found[f"max_{kind}_channels"]) < channels:
        raise InputError(
            f"{found['name']} has {count} {kind} channel(s), and {channels} are needed: {advice}"
        )
    return found
