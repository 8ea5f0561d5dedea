"""Gradients, and operators for torch.compile(). This is imported only when a call needs it."""

from .gradients import run_with_gradient
from .tracing import trace_run

__all__ = ["run_with_gradient", "trace_run"]
