// Weka's side of weka_agreement.py. Its own command line rounds scores to a few digits.
// Arguments: an ARFF file of zeros and ones, and one digit for each row, its fold.

import weka.attributeSelection.*;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayesMultinomial;
import weka.classifiers.functions.SMO;
import weka.classifiers.lazy.IBk;
import weka.classifiers.trees.REPTree;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.NumericToBinary;
import weka.filters.unsupervised.attribute.Remove;
import weka.filters.unsupervised.instance.NonSparseToSparse;

public class AskWeka {
    public static void main(String[] arguments) throws Exception {
        Instances data = DataSource.read(arguments[0]);
        data.setClassIndex(data.numAttributes() - 1);
        String folds = arguments[1];

        Instances nominal = filtered(data, new NumericToBinary());
        printScores("ig", new InfoGainAttributeEval(), nominal);
        printScores("chi2", new ChiSquaredAttributeEval(), nominal);
        printScores("su", new SymmetricalUncertAttributeEval(), nominal);
        printScores("gr", new GainRatioAttributeEval(), nominal);
        System.out.print("subset");
        for (int term : cfs(data)) if (term != data.classIndex()) System.out.print(" " + term);
        System.out.println();

        Instances sparse = filtered(data, new NonSparseToSparse());
        printPredictions("cfs", new NaiveBayesMultinomial(), data, folds);
        printPredictions("reptree", new REPTree(), data, folds);
        printPredictions("knn", new IBk(5), sparse, folds);
        printPredictions("nb", new NaiveBayesMultinomial(), sparse, folds);
        printPredictions("svm", new SMO(), sparse, folds);
    }

    static Instances filtered(Instances data, Filter filter) throws Exception {
        filter.setInputFormat(data);
        return Filter.useFilter(data, filter);
    }

    static void printScores(String name, ASEvaluation scorer, Instances data) throws Exception {
        scorer.buildEvaluator(data);
        System.out.print(name);
        for (int term = 0; term < data.classIndex(); term++)
            System.out.print(" " + ((AttributeEvaluator) scorer).evaluateAttribute(term));
        System.out.println();
    }

    /** Weka's default CFS, with its best-first search. The class comes last. */
    static int[] cfs(Instances data) throws Exception {
        AttributeSelection selection = new AttributeSelection();
        selection.setEvaluator(new CfsSubsetEval());
        selection.setSearch(new BestFirst());
        selection.SelectAttributes(filtered(data, new NumericToBinary()));
        return selection.selectedAttributes();
    }

    static void printPredictions(String name, Classifier classifier, Instances data, String folds)
            throws Exception {
        double[] predicted = new double[data.numInstances()];
        for (char fold = '0'; fold <= '9'; fold++) {
            Instances seen = data;
            if (name.equals("cfs")) {
                Remove others = new Remove();
                others.setAttributeIndicesArray(cfs(without(fold, data, folds)));
                others.setInvertSelection(true);
                seen = filtered(data, others);
            }
            classifier.buildClassifier(without(fold, seen, folds));
            for (int row = 0; row < predicted.length; row++)
                if (folds.charAt(row) == fold) predicted[row] = classifier.classifyInstance(seen.instance(row));
        }
        System.out.print(name);
        for (double label : predicted) System.out.print(" " + label);
        System.out.println();
    }

    static Instances without(char fold, Instances data, String folds) {
        Instances rest = new Instances(data, data.numInstances());
        for (int row = 0; row < data.numInstances(); row++)
            if (folds.charAt(row) != fold) rest.add(data.instance(row));
        return rest;
    }
}
