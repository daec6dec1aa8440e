"""The builtin x-vector network: a small 2-D front end, a residual TDNN and statistics pooling."""

import torch
from torch import Tensor, nn

BINS = 80
FRONT = 32  # channels of the 2-D layers
WIDTH = 256  # channels of the TDNN
POOLED = 512
DIM = 128
REACHES = (1, 2, 3, 4)


def plane_layer(inputs: int, kernel: int, stride: tuple[int, int]) -> nn.Module:
    """Convolve over (time, frequency), padded so that only the stride changes the size."""
    convolution = nn.Conv2d(inputs, FRONT, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(FRONT), nn.ReLU(inplace=True))


class TimeDelayLayer(nn.Module):
    """Splice frames t - reach, t and t + reach, as Kaldi does: on a CPU it beats a convolution."""

    def __init__(self, inputs: int, outputs: int, reach: int = 0) -> None:
        super().__init__()
        self.reach = reach
        self.affine = nn.Linear(inputs * (3 if reach else 1), outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        if self.reach:
            padded = nn.functional.pad(x, (0, 0, self.reach, self.reach))
            x = torch.cat((padded[:, : -2 * self.reach], x, padded[:, 2 * self.reach :]), 2)
        rows = self.norm(self.affine(x.reshape(-1, self.affine.in_features))).relu_()
        return rows.reshape(x.shape[0], -1, self.affine.out_features)


class XVectorNetwork(nn.Module):
    """[N, T, 80] log mel energies, their mean left in, to [N, DIM]."""

    def __init__(self) -> None:
        super().__init__()
        # Weights shared along frequency learn harmonics and formants from few voices.
        self.front = nn.Sequential(plane_layer(2, 5, (2, 2)), plane_layer(FRONT, 3, (1, 2)))
        self.front_block = plane_layer(FRONT, 3, (1, 1))
        self.entry = TimeDelayLayer(FRONT * BINS // 4, WIDTH)
        self.blocks = nn.ModuleList(TimeDelayLayer(WIDTH, WIDTH, reach) for reach in REACHES)
        self.exit = TimeDelayLayer(WIDTH, POOLED)
        self.embed = nn.Sequential(
            nn.BatchNorm1d(2 * POOLED), nn.Linear(2 * POOLED, DIM, bias=False), nn.BatchNorm1d(DIM)
        )

    def forward(self, fbank: Tensor) -> Tensor:
        # A short piece's mean spectrum says much about its speaker, so one view keeps it.
        views = (fbank - fbank.mean(1, keepdim=True), fbank - fbank.mean((1, 2), keepdim=True))
        x = self.front(torch.stack(views, -1).permute(0, 3, 1, 2))  # [N, FRONT, T / 2, 20]
        x = x + self.front_block(x)
        x = self.entry(x.permute(0, 2, 3, 1).flatten(2))
        for block in self.blocks:  # [N, T / 2, WIDTH]
            x = x + block(x)
        x = self.exit(x).float()  # [N, T / 2, POOLED]
        mean = x.mean(1)
        deviation = ((x * x).mean(1) - mean * mean).clamp(min=1e-4).sqrt()
        return self.embed(torch.cat((mean, deviation), 1))
