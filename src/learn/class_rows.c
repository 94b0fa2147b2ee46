#include "learn/class_rows.h"

#include <math.h>

PtClassRows *pt_class_rows_new(const PtDataset *data)
{
    PtClassRows *classes = g_new0(PtClassRows, 1);
    classes->n_classes = data->n_classes;
    classes->rows = g_new(uint32_t, data->n_rows + 1);
    size_t *starts = classes->starts = g_new0(size_t, data->n_classes + 2);
    for (size_t row = 0; row < data->n_rows; row++)
        starts[data->labels[row] + 2] += data->weights[row] > 0;
    for (uint32_t label = 0; label < data->n_classes; label++) {
        size_t size = starts[label + 2];
        if (size > 0 && (classes->n_present++ == 0 || size < classes->smallest))
            classes->smallest = size;
        classes->largest = MAX(classes->largest, size);
        starts[label + 2] += starts[label + 1];
    }
    for (uint32_t row = 0; row < data->n_rows; row++)
        if (data->weights[row] > 0)
            classes->rows[starts[data->labels[row] + 1]++] = row;
    return classes;
}

void pt_class_rows_free(PtClassRows *classes)
{
    if (!classes)
        return;
    g_free(classes->starts);
    g_free(classes->rows);
    g_free(classes);
}

size_t pt_class_growth_target(const PtClassRows *classes, size_t size, double ratio)
{
    size_t wanted = (size_t)round((double)size * (ratio > 0 ? ratio : 1));
    return MIN(wanted, 4 * classes->starts[classes->n_classes] / MAX(classes->n_present, 1));
}

PtDataset *pt_dataset_keep(const PtDataset *data, const bool *kept)
{
    g_autofree uint32_t *rows = g_new(uint32_t, data->n_rows + 1);
    size_t count = 0;
    for (uint32_t row = 0; row < data->n_rows; row++)
        if (kept[row])
            rows[count++] = row;
    return pt_dataset_subset(data, rows, count);
}
