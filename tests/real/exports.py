"""Writes the hub's ResNets as ONNX files."""

import warnings


def export_resnet(repository, path, free_axes=(0,)):
    """With only the batch axis free, the file takes 224×224. Hugging Face's own exports leave all four free."""
    import torch
    from transformers import AutoModelForImageClassification

    network = AutoModelForImageClassification.from_pretrained(repository, return_dict=False).eval()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, 224, 224),),
            path,
            input_names=["pixel_values"],
            output_names=["logits"],
            dynamic_axes={"pixel_values": {axis: f"axis{axis}" for axis in free_axes}, "logits": {0: "axis0"}},
            dynamo=False,
        )
    return path
