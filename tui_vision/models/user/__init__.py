"""Models that were not trained here: how each kind is opened, and how it is fed."""

from tui_vision.models.user.describing import describe_feeding, feeding_json, guessed, pinning_options

__all__ = ["describe_feeding", "feeding_json", "guessed", "pinning_options"]
