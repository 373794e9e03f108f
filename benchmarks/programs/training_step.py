"""For each line of input, takes that many training steps of a small transformer and answers."""

import sys

import torch

layer = torch.nn.TransformerEncoderLayer(128, 4, 256, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 2).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
data = torch.randn(8, 32, 128, device="cuda")
for line in sys.stdin:
    for _ in range(int(line)):
        optimizer.zero_grad()
        model(data).square().mean().backward()
        optimizer.step()
    torch.cuda.synchronize()
    print("done", flush=True)
