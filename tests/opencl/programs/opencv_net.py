"""Runs a one-layer net with OpenCV DNN on OpenCL, and prints its output."""

import cv2
import numpy

NET = b"""
input: "data" input_shape { dim: 1 dim: 1 dim: 2 dim: 2 }
layer { name: "relu" type: "ReLU" bottom: "data" top: "relu" }
"""

net = cv2.dnn.readNetFromCaffe(numpy.frombuffer(NET, numpy.uint8))
net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
net.setInput(numpy.array([[[[-1, 2], [3, -4]]]], numpy.float32))
print(net.forward().ravel().tolist())
