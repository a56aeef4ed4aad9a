"""Classifiers of text: training, the model file, prediction and evaluation."""
