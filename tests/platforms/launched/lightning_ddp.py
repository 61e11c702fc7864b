"""Trains on two ranks with Lightning, whose first rank starts the other."""
import pytorch_lightning
import torch

from gpu_user import use_gpu


class Model(pytorch_lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))

    def configure_optimizers(self):
        return torch.optim.SGD([self.weight], lr=1)

    def training_step(self, *_):
        use_gpu()


pytorch_lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp", barebones=True).fit(
    Model(), torch.utils.data.DataLoader(torch.ones(2, 1)))
