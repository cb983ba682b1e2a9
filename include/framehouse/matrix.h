/* Small dense matrices of reals. */
#pragma once

#include "framehouse/stats.h"

typedef struct {
	size_t rows, columns;
	double cells[];
} Matrix;

/* All zeros; free it with g_free(). */
Matrix *matrix_new(size_t rows, size_t columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, g_free)

static inline double *
matrix_row(const Matrix *matrix, size_t row)
{
	return (double *)&matrix->cells[row * matrix->columns];
}

/* These copy the cells that are not NAN. */
GArray *known_cells(const double *cells, size_t count);
GArray *matrix_row_values(const Matrix *matrix, size_t row);
GArray *matrix_column_values(const Matrix *matrix, size_t column);

double dot_product(const double *a, const double *b, size_t count);
/* Each row of @a dotted with each row of @b. */
Matrix *matrix_row_products(const Matrix *a, const Matrix *b);
/* The mean product of each two columns: their covariance, if their means are zero. */
Matrix *matrix_second_moments(const Matrix *samples);
/* In place. The matrix must be symmetric and positive definite. */
void matrix_invert(Matrix *matrix);
