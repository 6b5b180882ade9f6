"""The pretrained segmenter, SAM 2.1 (Ravi et al. 2024). It outlines what is pointed at, or what it was shown before."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import (
    Sam2Config,
    Sam2Model,
    Sam2VideoConfig,
    Sam2VideoInferenceSession,
    Sam2VideoModel,
)
from transformers.utils import logging

from ethotrace.errors import InputError
from ethotrace.model import Array

HUB_NAME = "facebook/sam2.1-hiera-tiny"
HUB_REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
FOLDER_VARIABLE = "ETHOTRACE_TEACHER"
# It was trained on 1,024 pixels. On a crop around one animal, two of its attention windows do as well, at a
# seventh of the cost.
SIDE = 448
_CELLS = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
_MEAN, _SD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # of its training pictures
MOST_GAIN = 3  # for a dim crop; more would show only noise

Prompt = Sequence[tuple[complex, int]]
"""Places in the picture, each with its role."""
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = 0, 1, 2, 3


@dataclass(frozen=True, eq=False)
class Crop:
    """A square of a picture, as the teacher has seen it."""

    corner: complex  # in the picture's pixels, whose middles are whole numbers
    side: float
    picture: Array  # (up to SIDE, up to SIDE, 3) uint8, brightened; smaller if the picture is not square
    features: dict[str, list[torch.Tensor]]


class Teacher:
    def __init__(self) -> None:
        """Load it from the folder that the environment names, or else from the model hub."""
        folder = os.environ.get(FOLDER_VARIABLE)
        if folder and not (Path(folder) / "config.json").is_file():
            raise InputError(f"{FOLDER_VARIABLE} names {folder}, which has no config.json of {HUB_NAME}.")
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        name, pinned = folder or HUB_NAME, {"revision": HUB_REVISION}
        try:
            still, video = (
                Sam2Config.from_pretrained(name, **pinned),
                Sam2VideoConfig.from_pretrained(name, **pinned),
            )
            video.image_size, video.memory_attention_rope_feat_sizes = SIDE, _CELLS[-1]
            for config in (still, video):
                config.prompt_encoder_config.image_size = SIDE
                config.vision_config.backbone_feature_sizes = _CELLS
            self.prompted = Sam2Model.from_pretrained(name, config=still, use_safetensors=True, **pinned)
            self.reminded = Sam2VideoModel.from_pretrained(name, config=video, use_safetensors=True, **pinned)
        except OSError as error:
            raise InputError(
                f"The teacher could not be loaded from {folder or 'the model hub'} ({str(error).splitlines()[0]}). "
                f"Connect to the internet once, or copy config.json and model.safetensors of {HUB_NAME} into a "
                f"folder and name it in the environment variable {FOLDER_VARIABLE}."
            ) from None

    @torch.inference_mode()
    def look(self, picture: Array, centre: complex, side: float) -> Crop:
        """Look at a square of a BGR picture, as near to `centre` as fits."""
        size = np.array(picture.shape[1::-1])
        side = int(np.clip(side, 16, size.max()))
        wanted = np.array([centre.real, centre.imag]) - side / 2
        left, top = np.clip(wanted, 0, np.maximum(size - side, 0)).astype(int)
        part = picture[top : top + side, left : left + side]
        scale = SIDE / side
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        part = cv2.resize(part, None, fx=scale, fy=scale, interpolation=how)[:SIDE, :SIDE, ::-1]
        white = max(float(np.percentile(part[::4, ::4], 99.9)), 255 / MOST_GAIN)
        pixels = np.zeros((SIDE, SIDE, 3), np.float32)
        part = cv2.convertScaleAbs(part, alpha=255 / white)
        pixels[: len(part), : part.shape[1]] = (part / 255 - _MEAN) / _SD
        seen = self.reminded.get_image_features(
            torch.from_numpy(pixels).permute(2, 0, 1)[None], return_dict=True
        )
        features = {"vision_feats": seen.fpn_hidden_states, "vision_pos_embeds": seen.fpn_position_encoding}
        return Crop(complex(left - 0.5, top - 0.5), side, part, features)

    @torch.inference_mode()
    def masks(self, crop: Crop, prompt: Prompt) -> tuple[Array, Array]:
        """Three answers as log odds over the crop, (3, n, n), and how good the teacher thinks each is."""
        *fine, coarse = crop.features["vision_feats"]
        maps = [*fine, coarse + self.prompted.no_memory_embedding]
        places = np.array([(place - crop.corner) * SIDE / crop.side for place, _ in prompt])
        answer = self.prompted(
            image_embeddings=[
                x.permute(1, 2, 0).view(1, -1, *cells) for x, cells in zip(maps, _CELLS, strict=True)
            ],
            input_points=torch.tensor(np.c_[places.real, places.imag] - 0.5).float()[None, None],
            input_labels=torch.tensor([role for _, role in prompt])[None, None],
        )
        return answer.pred_masks[0, 0].numpy(), answer.iou_scores[0, 0].numpy()

    def recall(self, crop: Crop, shown: Sequence[tuple[Crop, Array]]) -> tuple[Array, float]:
        """Log odds over the crop for the thing that was `shown`, by (SIDE, SIDE) masks; and that it is there."""
        session = Sam2VideoInferenceSession(video_height=SIDE, video_width=SIDE, dtype=torch.float32)
        thing, unused = session.obj_id_to_idx(1), torch.empty(0)
        for number, (earlier, mask) in enumerate(shown):
            session.cache.cache_vision_features(number, earlier.features)
            session.add_mask_inputs(thing, number, torch.from_numpy(mask).float()[None, None])
            session.obj_with_new_inputs = [1]
            self.reminded(session, number, unused)
        session.cache.cache_vision_features(len(shown), crop.features)
        answer = self.reminded(session, len(shown), unused, run_mem_encoder=False)
        return answer.pred_masks[0, 0].numpy(), float(answer.object_score_logits)
