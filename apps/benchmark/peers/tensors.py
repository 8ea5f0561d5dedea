"""Times a forward and a backward pass on a batch of tensors on a card, beside kornia and PyTorch.

python3 apps/benchmark/peers/tensors.py [--shape N C H W]
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import clfilter
from calls import Call

torch, kornia = map(import_module, ["torch", "kornia"])


def there_and_back(name: str, function: Callable[[Any], Any], batch: Any, gradient: Any) -> Call:
    def run() -> Any:
        (found,) = torch.autograd.grad(function(batch), batch, gradient)
        torch.cuda.synchronize()
        return found

    return Call(name, run, lambda: run().float().cpu().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shape", type=int, nargs=4, default=[32, 3, 512, 512])
    shape = parser.parse_args().shape
    blur = partial(clfilter.correlate, weights="gaussian:2,11", border="reflect101")
    their_blur = torch.compile(
        partial(kornia.filters.gaussian_blur2d, kernel_size=(11, 11), sigma=(2.0, 2.0))
    )
    pool = partial(torch.nn.functional.max_pool2d, kernel_size=5, stride=1, padding=2)
    print(f"{torch.cuda.get_device_name()}, {shape}; milliseconds")
    for name, dtype, ours, peer, theirs, target in [
        ("Gaussian 11, f32", torch.float32, blur, "kornia, compiled", their_blur, 5),
        ("Gaussian 11, bf16", torch.bfloat16, blur, "kornia, compiled", their_blur, 5),
        ("dilate 5, f32", torch.float32, partial(clfilter.dilate, size=5), "max_pool2d", pool, 2),
    ]:
        batch, gradient = (torch.rand(shape, device="cuda", dtype=dtype) for _ in range(2))
        mine = there_and_back("clfilter", ours, batch.requires_grad_(), gradient)
        other = there_and_back(peer, theirs, batch, gradient)
        ms, other_ms = mine.milliseconds(), other.milliseconds()
        verdict = "met" if other_ms >= target * ms else "MISSED"
        print(
            f"{name:20}{ms:7.3f}{other_ms:7.3f} {peer:18}{other_ms / ms:5.1f} x; "
            f"target {target} x: {verdict}; "
            f"the gradients differ by {abs(mine.fetch() - other.fetch()).max():.1e}"
        )


if __name__ == "__main__":
    main()
