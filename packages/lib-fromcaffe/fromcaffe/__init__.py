"""Turns a Caffe net into an ONNX model or a PyTorch module, with lib-caffe's weights and inputs.

    net = fromcaffe.load("deploy.prototxt", batch=16)
    model = fromcaffe.to_onnx.convert(net)    # after `import fromcaffe.to_onnx`
    module = fromcaffe.to_torch.convert(net)  # after `import fromcaffe.to_torch`
    inputs = net.seeded_inputs()

The package itself needs only NumPy.
"""

from .graph import Net
from .link import load
from .prototxt import NetError

__all__ = ["Net", "NetError", "load"]
