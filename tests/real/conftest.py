import os

from huggingface_hub import constants

# The tests move XDG_CACHE_HOME. Without this, a child process would look for the weights in another place.
os.environ.setdefault("HF_HOME", constants.HF_HOME)
