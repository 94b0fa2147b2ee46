/* Mini-batch training with Adam and early stopping, for every network. */
#pragma once

#include "learn/networks/pass.h"

/* The settings that pt_network_train reads, for a learner's list. */
#define PT_TRAINING_PARAMS(epochs, patience, batch, learning_rate, dropout)                                            \
    {"epochs", "most passes over the training data", epochs, 1, 1e4, (epochs) / 2.0, 2 * (epochs), .integer = true,    \
     .costly = true},                                                                                                  \
        {"patience", "stop after this many epochs without a lower validation loss", patience, 1, 1e4,                  \
         .integer = true},                                                                                             \
        {"batch", "examples per step", batch, 1, 1024, .integer = true},                                               \
        {"learning_rate", "Adam's step size", learning_rate, 1e-6, 1, (learning_rate) / 4, 4 * (learning_rate),        \
         .logarithmic = true},                                                                                         \
    {                                                                                                                  \
        "dropout", "share of a dense layer's inputs dropped in training", dropout, 0, 0.9, 0, 0.5                      \
    }

/* Both lists hold PtExample, which it reorders and rescales. `train` must have weight; `validation` may be empty.
 * Table rows that no training example names stay 0. Returns NULL if the library is missing or the weights diverge. */
PtNetwork *pt_network_train(const PtEncoder *encoder, PtShape shape, GArray *train, GArray *validation,
                            const PtParams *params, const PtFitOptions *options, GError **error);
