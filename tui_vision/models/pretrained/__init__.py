"""Real networks, whose weights are downloaded when they are first asked for."""

from tui_vision.models.pretrained.hub import PRETRAINED, Pretrained, download, downloaded_folder

__all__ = ["PRETRAINED", "Pretrained", "download", "downloaded_folder"]
