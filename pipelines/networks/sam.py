"""SAM 2.1, at any picture size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.models.sam2.configuration_sam2 import Sam2Config
from transformers.models.sam2.modeling_sam2 import Sam2Model

from pipelines.core.errors import InputError
from pipelines.networks.device import choose_device, choose_precision
from pipelines.networks.embedding_cache import EmbeddingCache
from pipelines.networks.prompts import Prompt, Proposals
from pipelines.networks.weights import Weights

Embedding = dict[str, torch.Tensor]

# The side of an embedding's cell in pixels, and how many values each level has along it.
CELL = 16
LEVELS = {"fine": 4, "middle": 2, "coarse": 1}

_GPU_BATCH = 8
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
# How the prompt encoder tells its points apart.
_PADDING, _OUTSIDE, _INSIDE, _TOP_LEFT, _BOTTOM_RIGHT = -1, 0, 1, 2, 3


class Sam:
    """A `Segmenter`. It was trained at 1024 px, and works well far below that at far less cost."""

    def __init__(self, weights: Weights, device: torch.device, precision: torch.dtype) -> None:
        self.device = device
        self.precision = precision
        self.identity = f"{weights.name}@{weights.revision}:{precision}"
        self.model = _read_model(weights).to(device)
        # The decoder is cheap and stays in float32, where prompts keep their exact positions.
        self.model.vision_encoder.to(precision)
        self._positions = lru_cache(4)(self._code_positions)

    def embed(self, pictures: Iterable[np.ndarray]) -> Iterator[Embedding]:
        stored = EmbeddingCache(self.identity)
        pictures = iter(pictures)
        while batch := list(islice(pictures, 1 if self.device.type == "cpu" else _GPU_BATCH)):
            found = [stored.get(picture) for picture in batch]
            missing = [picture for picture, known in zip(batch, found, strict=True) if not known]
            fresh = iter(self.encode(missing) if missing else ())
            for picture, embedding in zip(batch, found, strict=True):
                if embedding is None:
                    embedding = next(fresh)
                    stored.put(picture, embedding)
                yield embedding

    def propose(self, embedding: Embedding, prompts: Sequence[Prompt]) -> Proposals:
        return self._decode(embedding, prompts, None)

    def settle(self, embedding: Embedding, prompt: Prompt, guess: np.ndarray) -> np.ndarray:
        return self._decode(embedding, [prompt], guess).logits[0, 0]

    @torch.inference_mode()
    def propose_within(
        self, embedding: Embedding, points: np.ndarray, corners: np.ndarray, size: tuple[int, int]
    ) -> Proposals:
        """Masks for points (N, 2), each within a window of `size` at its corner (N, 2).

        All are x and y, in cells. The cost goes by the window's area, so a small object takes a
        small part of the time that `propose` does, however large the picture.
        """
        width, height = size
        fine, middle, coarse = (
            torch.stack(
                [
                    embedding[level][:, y : y + scale * height, x : x + scale * width]
                    for x, y in scale * corners
                ]
            ).to(self.device, torch.float32)
            for level, scale in LEVELS.items()
        )
        # The decoder judges sizes by positions, so it is told that each window is the middle of a
        # picture of the size that it was trained at.
        encoder = self.model.prompt_encoder
        frame = max(encoder.input_image_size // CELL, *size)
        left, top = (frame - width) // 2, (frame - height) // 2
        shares = coarse.new_tensor((points - corners + (left, top)) / frame)[:, None, None]
        kinds = torch.full(shares.shape[:-1], _INSIDE, device=self.device)
        tokens, _ = encoder(shares * encoder.input_image_size - 0.5, kinds, None, None)
        positions = self._positions(frame, frame)[..., top : top + height, left : left + width]
        logits, quality, *_ = self.model.mask_decoder(
            image_embeddings=coarse,
            image_positional_embeddings=positions.expand(len(points), -1, -1, -1),
            sparse_prompt_embeddings=tokens,
            dense_prompt_embeddings=encoder.no_mask_embed.weight.view(1, -1, 1, 1),
            multimask_output=True,
            high_resolution_features=[fine, middle],
        )
        return Proposals(logits[:, 0].cpu().numpy(), quality[:, 0].cpu().numpy())

    @torch.inference_mode()
    def encode(self, pictures: list[np.ndarray]) -> list[Embedding]:
        """One batch, past the cache."""
        pixels = torch.from_numpy(np.stack(pictures)).to(self.device) / 255
        pixels = (pixels - pixels.new_tensor(_IMAGENET_MEAN)) / pixels.new_tensor(
            _IMAGENET_DEVIATION
        )
        maps = self.model.vision_encoder(pixels.permute(0, 3, 1, 2).to(self.precision))
        fine, middle, coarse = (level.float() for level in maps.fpn_hidden_states)
        levels = {
            "fine": self.model.mask_decoder.conv_s0(fine),
            "middle": self.model.mask_decoder.conv_s1(middle),
            "coarse": coarse + self.model.no_memory_embedding.view(1, -1, 1, 1),
        }
        # Rounded as they are stored, so that a cached run gives the same result as a fresh one.
        return [
            {name: level[index].half().contiguous() for name, level in levels.items()}
            for index in range(len(pictures))
        ]

    @torch.inference_mode()
    def _decode(
        self,
        embedding: Embedding,
        prompts: Sequence[Prompt],
        guess: np.ndarray | None,
    ) -> Proposals:
        fine, middle, coarse = (
            embedding[level].to(self.device, torch.float32)[None] for level in LEVELS
        )
        encoder = self.model.prompt_encoder
        points, kinds = (torch.from_numpy(part).to(self.device)[None] for part in _pack(prompts))
        # The encoder expects indices of pixels at its training size.
        tokens, _ = encoder(points * encoder.input_image_size - 0.5, kinds, None, None)
        dense = encoder.no_mask_embed.weight.view(1, -1, 1, 1)
        if guess is not None:
            dense = encoder.mask_embed(coarse.new_tensor(guess)[None, None])
        logits, quality, *_ = self.model.mask_decoder(
            image_embeddings=coarse,
            image_positional_embeddings=self._positions(*coarse.shape[2:]),
            sparse_prompt_embeddings=tokens,
            dense_prompt_embeddings=dense,
            multimask_output=guess is None,
            high_resolution_features=[fine, middle],
        )
        return Proposals(logits[0].cpu().numpy(), quality[0].cpu().numpy())

    def _code_positions(self, rows: int, columns: int) -> torch.Tensor:
        """(1, C, rows, columns): the positional code of each cell's centre."""
        xs, ys = ((torch.arange(n, device=self.device) + 0.5) / n for n in (columns, rows))
        grid = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), dim=-1)
        return self.model.shared_image_embedding(grid).permute(2, 0, 1)[None]


@cache
def load_sam(weights: Weights) -> Sam:
    """One copy for the life of the process."""
    device = choose_device()
    return Sam(weights, device, choose_precision(device))


def _read_model(weights: Weights) -> Sam2Model:
    """The image half of the published video model."""
    try:
        config = Sam2Config.from_json_file(weights.folder / "config.json")
        with torch.device("meta"):
            model = Sam2Model(config)
        tensors = load_file(weights.folder / "model.safetensors")
        model.load_state_dict({name: tensors[name] for name in model.state_dict()}, assign=True)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"These are not whole weights of {weights.name}.",
            file=weights.folder,
            mend="Delete them and get them again.",
        ) from error
    return model.eval()


def _pack(prompts: Sequence[Prompt]) -> tuple[np.ndarray, np.ndarray]:
    """Points (prompts, N, 2) and their kinds (prompts, N), padded to one length."""
    rows = [
        [
            *(() if p.box is None else zip(p.box, (_TOP_LEFT, _BOTTOM_RIGHT), strict=True)),
            *((point, _INSIDE) for point in p.inside),
            *((point, _OUTSIDE) for point in p.outside),
        ]
        for p in prompts
    ]
    points = np.zeros((len(rows), max(map(len, rows)), 2), np.float32)
    kinds = np.full(points.shape[:2], _PADDING)
    for index, row in enumerate(rows):
        points[index, : len(row)], kinds[index, : len(row)] = zip(*row, strict=True)
    return points, kinds
